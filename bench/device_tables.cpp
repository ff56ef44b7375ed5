// The measurements that need a GPU.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "bench/comparison.hpp"
#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "cuda-bridge/memory.hpp"
#include "cuda-bridge/stream.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {
namespace {

using harness::Outcome;
using harness::Program;
using harness::Words;

class Deadline {
 public:
  explicit Deadline(int seconds) : end_(std::chrono::steady_clock::now() + std::chrono::seconds(seconds)) {}

  int seconds_left() const {
    auto left = std::chrono::duration_cast<std::chrono::seconds>(end_ - std::chrono::steady_clock::now()).count();
    if (left <= 0) throw OutOfTime("the budget is spent");
    return static_cast<int>(left);
  }

 private:
  std::chrono::steady_clock::time_point end_;
};

template <typename T>
T must(cuda::Result<T>&& result) {
  if (!result) throw std::runtime_error("no GPU: " + result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

class DeviceBench {
 public:
  explicit DeviceBench(const DeviceOptions& options)
      : options_(options),
        arguments_{options.size, std::to_string(options.rounds)},
        driver_path_(cuda::Driver::default_path()),
        driver_(must(cuda::Driver::load(driver_path_))),
        deadline_(options.budget_seconds) {}

  void print_workloads() {
    Table table(
        title(fmt::format("size {}, per warm round of {}. Targets: a kernel speed of 1.5 as a geometric mean and 3 on "
                          "MatMul; a process at most 1.05 times as long as without the device.",
                          options_.size, options_.rounds)),
        {"workload", "kernel ms", "the twin's", "speed", "MB to device", "MB to host", "forced round ms", "round ms",
         "without the device", "HotSpot's", "process s", "without the device", "ratio"});
    for (const Program& workload : Program::suite("bench/workloads")) {
      if (!options_.programs.empty() && std::ranges::count(options_.programs, workload.name()) == 0) continue;
      try {
        table.row(workload.name(), measure(workload));
      } catch (const OutOfTime&) {
        table.row(workload.name(), {"out of time"});
      } catch (const std::exception& error) {
        table.row(workload.name(), {"failed"});
        failures_ += fmt::format("\n{}: {}", workload.name(), error.what());
      }
    }
    if (!speeds_.empty()) table.row("geometric mean", {"", "", ratio(geometric_mean(speeds_))});
  }

  // One workload's failure is no reason to go without the others' figures, so it is only thrown here.
  void throw_failures() const {
    if (!failures_.empty()) throw std::runtime_error("these failed:" + failures_);
  }

  void print_costs() {
    Table table(title("what a resident launch costs. Targets: under 10 us, and Saxpy at 0.85 of a copy's bandwidth."),
                {"measure", "ours", "the peer's", "ratio"});
    const Program launches = Program::suite("bench/launches").at(0);
    try {
      const Outcome queued = run(launches, {"--gpu", "--gpu-min-work", "0"}, driver_path_, {}, 60);
      table.row("launch us", {decimal(numbers_in(queued.err, R"(launch (\S+))")[0], 2)});
    } catch (const std::exception& error) {
      failures_ += fmt::format("\n{}", error.what());
    }
    if (saxpy_bytes_per_nano_ == 0) return;
    const double copy = copy_bytes_per_nano();
    table.row("Saxpy GB/s", {decimal(saxpy_bytes_per_nano_), decimal(copy), ratio(saxpy_bytes_per_nano_ / copy)});
  }

 private:
  std::string title(std::string_view rest) const {
    return fmt::format("{}{}, {}",
                       driver_path_ == harness::simulator() ? "SIMULATED, SO THESE TIMES MEAN NOTHING: " : "",
                       must(driver_.describe(0)).name, rest);
  }

  static Outcome run(const Program& program, Words options, const std::string& driver, const Words& arguments,
                     int timeout_seconds) {
    options.insert(options.begin(), harness::launcher());
    harness::Command command = program.command(std::move(options), arguments);
    command.env = {{"CRATONVM_CUDA_DRIVER", driver}};
    command.timeout_seconds = timeout_seconds;
    Outcome outcome = harness::run(command);
    require_success(outcome, program.name());
    return outcome;
  }

  // As a user runs it, with the cost model choosing.
  Outcome run_freely(const Program& workload, const std::string& driver) const {
    return run(workload, workload.gpu_options(), driver, arguments_, deadline_.seconds_left());
  }

  // At the size "gpu" it would use up the budget by itself.
  Outcome run_hotspot(const Program& workload, const Outcome& ours) const {
    harness::Command command = workload.command({harness::jdk_tool("java")}, arguments_);
    command.timeout_seconds = deadline_.seconds_left();
    Outcome hotspot = harness::run(command);
    require_same_output(ours, hotspot);
    return hotspot;
  }

  Words measure(const Program& workload) {
    const auto [forced, kernel_ms, twin_ms] =
        compare_on_device(workload, arguments_, driver_path_, deadline_.seconds_left());
    const Outcome with = run_freely(workload, driver_path_);
    const Outcome without = run_freely(workload, "no-such-driver.so");
    require_same_output(forced.outcome, without);
    require_same_output(with, without);

    const std::string hotspot_ms = options_.size == "gpu" ? "" : decimal(warm_round_ms(run_hotspot(workload, with)));

    const double rounds = options_.rounds;
    if (twin_ms) speeds_.push_back(*twin_ms / kernel_ms);
    if (workload.name() == "Saxpy" && options_.size != "tiny") {
      // Its x goes up once, and a new y in each round. A launch reads both and writes one.
      saxpy_vector_bytes_ = forced.bytes_to_device / (options_.rounds + 1);
      saxpy_bytes_per_nano_ =
          3.0 * static_cast<double>(saxpy_vector_bytes_ * forced.total_launches) / (rounds * kernel_ms * 1e6);
    }
    return {decimal(kernel_ms, 3),
            twin_ms ? decimal(*twin_ms, 3) : "",
            twin_ms ? ratio(speeds_.back()) : "",
            megabytes(static_cast<double>(forced.bytes_to_device) / rounds),
            megabytes(static_cast<double>(forced.bytes_to_host) / rounds),
            decimal(warm_round_ms(forced.outcome)),
            decimal(warm_round_ms(with)),
            decimal(warm_round_ms(without)),
            hotspot_ms,
            decimal(with.seconds, 2),
            decimal(without.seconds, 2),
            ratio(with.seconds / without.seconds)};
  }

  // Read and written, between two buffers of the size of Saxpy's vectors.
  double copy_bytes_per_nano() const {
    constexpr int kCopies = 20;
    const std::unique_ptr<cuda::Device> device = must(cuda::Device::open(driver_, 0));
    const cuda::DeviceBuffer from = must(cuda::DeviceBuffer::allocate(*device, saxpy_vector_bytes_));
    const cuda::DeviceBuffer to = must(cuda::DeviceBuffer::allocate(*device, saxpy_vector_bytes_));
    cuda::Stream stream = must(cuda::Stream::create(*device));
    cuda::Event start = must(cuda::Event::create(*device));
    cuda::Event stop = must(cuda::Event::create(*device));
    must(stream.fill_bytes(from.address(), 1, from.size()));
    must(stream.record(start));
    for (int i = 0; i < kCopies; ++i) must(stream.copy(to.address(), from.address(), from.size()));
    must(stream.record(stop));
    must(stream.synchronize());
    return 2.0 * kCopies * static_cast<double>(from.size()) / (must(stop.milliseconds_since(start)) * 1e6);
  }

  const DeviceOptions& options_;
  const Words arguments_;
  const std::string driver_path_;
  const cuda::Driver driver_;
  const Deadline deadline_;
  std::vector<double> speeds_;
  std::string failures_;
  uint64_t saxpy_vector_bytes_ = 0;
  double saxpy_bytes_per_nano_ = 0;
};

}  // namespace

void print_device_tables(const DeviceOptions& options) {
  const std::vector<Program> workloads = Program::suite("bench/workloads");
  for (const std::string& name : options.programs) {
    if (std::ranges::count(workloads, name, &Program::name) == 0)
      throw std::runtime_error("there is no workload " + name);
  }
  DeviceBench bench(options);
  bench.print_workloads();
  bench.print_costs();
  bench.throw_failures();
}

}  // namespace craton::bench
