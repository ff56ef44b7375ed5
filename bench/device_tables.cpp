// The measurements that need a GPU.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <future>
#include <nlohmann/json.hpp>

#include "bench/comparison.hpp"
#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "bench/vendor_peers.hpp"
#include "cuda-bridge/driver.hpp"
#include "support/machine.hpp"
#include "support/thread_pool.hpp"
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

constexpr const char* kWorkloads[] = {"bench/workloads", "bench/vendor", "examples/decoder"};
constexpr const char* kNumericPrograms[] = {"test_classes/numerics"};
constexpr const char* kNumericLibraries[] = {"bench/numeric-libraries"};

// Those that are named, or whose suite is; or all, if there are no names.
std::vector<Program> select(std::span<const char* const> folders, const Words& names) {
  std::vector<Program> selected;
  for (const char* folder : folders) {
    std::ranges::copy_if(Program::suite(folder), std::back_inserter(selected), [&](const Program& program) {
      return names.empty() ||
             std::ranges::count(names, program.name()) + std::ranges::count(names, program.suite_name()) > 0;
    });
  }
  return selected;
}

class DeviceBench {
 public:
  explicit DeviceBench(const DeviceOptions& options)
      : options_(options),
        arguments_{options.size, std::to_string(options.rounds)},
        driver_path_(cuda::Driver::default_path()),
        driver_(must(cuda::Driver::load(driver_path_))),
        deadline_(options.budget_seconds) {}

  void print_workloads(const std::vector<Program>& workloads) {
    if (workloads.empty()) return;
    Table table(
        title(fmt::format("size {}, per warm round of {}. Targets: a kernel speed of 1.5 as a geometric mean and 3 on "
                          "MatMul; a process at most 1.05 times as long as without the device.",
                          options_.size, options_.rounds)),
        {"workload", "kernel ms", "the twin's", "speed", "MB to device", "MB to host", "forced round ms", "round ms",
         "without the device", "HotSpot's", "process s", "without the device", "ratio"});
    for (const Program& workload : workloads) add_row(table, workload.name(), [&] { return measure(workload); });
    if (!speeds_.empty()) table.row("geometric mean", {"", "", ratio(geometric_mean(speeds_))});
  }

  // For the workloads that have been measured.
  void print_vendor_peers() {
    const auto is_measured = [&](const VendorPeer& peer) { return measured_.contains(peer.workload); };
    if (std::ranges::none_of(kVendorPeers, is_measured)) return;
    Table table(title("beside the vendor's best. cuBLAS fuses multiply and add, which Java forbids. Target: a speed of "
                      "0.85 for sweeps and reductions."),
                {"workload", "the vendor's best", "kernel ms", "the vendor's", "speed", "skipped because"});
    for (const VendorPeer& peer : kVendorPeers) {
      if (is_measured(peer)) add_row(table, peer.workload, [&] { return measure(peer); });
    }
  }

  void print_numerics(std::string_view what, const std::vector<Program>& programs) {
    if (programs.empty()) return;
    Table table(
        title(fmt::format("{} at the size {}, under plain --gpu. Targets: a speed of 20 for numeric programs at "
                          "the size gpu; a process at most 1.05 times as long as without the device.",
                          what, options_.size)),
        {"program", "round ms", "without the device", "HotSpot's", "speed", "MB to device", "MB to host", "process s",
         "without the device", "ratio"});
    std::vector<std::future<Outcome>> on_hotspot = run_all_on_hotspot(programs);
    for (size_t i = 0; i < programs.size(); ++i)
      add_row(table, programs[i].name(), [&] { return measure_numeric(programs[i], on_hotspot[i]); });
  }

  // One workload's failure is no reason to go without the others' figures, so it is only thrown here.
  void throw_failures() const {
    if (!failures_.empty()) throw std::runtime_error("these failed:" + failures_);
  }

  void print_costs() {
    Table table(title("what a resident launch costs. Target: under 10 us to queue one."), {"measure", "ours"});
    const Program launches = Program::suite("bench/launches").at(0);
    try {
      const Outcome queued = run(launches, {"--gpu", "--gpu-admit=strict", "--gpu-min-work=0"}, driver_path_, {}, 60);
      for (const std::string kind : {"launch", "input", "sum", "selection"}) {
        table.row(kind + " us", {decimal(numbers_in(queued.err, (kind + R"( (\S+))").c_str())[0], 2)});
      }
    } catch (const std::exception& error) {
      failures_ += fmt::format("\n{}", error.what());
    }
  }

 private:
  std::string title(std::string_view rest) const {
    return fmt::format("{}{}, {}",
                       driver_path_ == harness::simulator() ? "SIMULATED, SO THESE TIMES MEAN NOTHING: " : "",
                       must(driver_.describe(0)).name, rest);
  }

  void add_row(const Table& table, const std::string& name, const std::function<Words()>& measure) {
    try {
      table.row(name, measure());
    } catch (const OutOfTime&) {
      table.row(name, {"out of time"});
    } catch (const std::exception& error) {
      table.row(name, {"failed"});
      failures_ += fmt::format("\n{}: {}", name, error.what());
    }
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

  Outcome run_hotspot(const Program& program, const Words& arguments) const {
    harness::Command command = program.command({harness::jdk_tool("java")}, arguments);
    command.timeout_seconds = deadline_.seconds_left();
    Outcome outcome = harness::run(command);
    if (outcome.timed_out) throw OutOfTime("HotSpot ran out of time");
    return outcome;
  }

  // At the size "gpu" a round takes it up to a minute on one thread. So it makes only one, and several programs at
  // once.
  std::vector<std::future<Outcome>> run_all_on_hotspot(const std::vector<Program>& programs) const {
    constexpr int kCoresPerProgram = 4;
    const bool is_long = options_.size == "gpu";
    std::vector<std::packaged_task<Outcome()>> runs;
    std::vector<std::future<Outcome>> outcomes;
    outcomes.reserve(programs.size());
    for (const Program& program : programs) {
      const auto run_one = [&] { return run_hotspot(program, is_long ? Words{options_.size, "1"} : arguments_); };
      outcomes.push_back(runs.emplace_back(run_one).get_future());
    }
    ThreadPool(is_long ? std::max(usable_processors() / kCoresPerProgram, 1) : 1).run(std::ssize(runs), [&](int64_t i) {
      runs[i]();
    });
    return outcomes;
  }

  Words measure(const Program& workload) {
    const auto [forced, kernel_ms, twin_ms] =
        compare_on_device(workload, arguments_, driver_path_, deadline_.seconds_left());
    const Outcome with = run_freely(workload, driver_path_);
    const Outcome without = run_freely(workload, "no-such-driver.so");
    require_same_output(forced.outcome, without);
    require_same_output(with, without);

    // At the size "gpu" it would use up the budget by itself.
    std::string hotspot_ms;
    if (options_.size != "gpu") {
      const Outcome hotspot = run_hotspot(workload, arguments_);
      require_same_output(with, hotspot);
      hotspot_ms = decimal(warm_round_ms(hotspot));
    }

    const double rounds = options_.rounds;
    if (twin_ms) speeds_.push_back(*twin_ms / kernel_ms);
    measured_[workload.name()] = {kernel_ms, forced.outcome.out};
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

  Words measure(const VendorPeer& peer) {
    if (driver_path_ == harness::simulator()) return {peer.name, "", "", "", "the simulator cannot run it"};
    if (!vendor_) vendor_.emplace(must(driver_.describe(0)).architecture(), deadline_.seconds_left());
    const auto [vendor_ms, missing, out] = vendor_->run(peer.workload, arguments_, deadline_.seconds_left());
    const Measured& ours = measured_.at(peer.workload);
    if (!ours.out.ends_with(out))
      throw std::runtime_error(fmt::format("cratonvm printed\n{}and the vendor's peer\n{}", ours.out, out));
    if (!vendor_ms) return {peer.name, decimal(ours.kernel_ms, 3), "", "", missing};
    return {peer.name, decimal(ours.kernel_ms, 3), decimal(*vendor_ms, 3), ratio(*vendor_ms / ours.kernel_ms)};
  }

  Words measure_numeric(const Program& program, std::future<Outcome>& on_hotspot) const {
    for (const std::string& jar : program.words("jars")) {
      if (!std::filesystem::exists(harness::library_jar(jar))) return {"skipped: there is no " + jar};
    }
    const harness::TempDir scratch;
    Words options = program.gpu_options();
    options.insert(options.end(), {"--gpu-report", scratch / "report.json"});
    const Outcome with = run(program, options, driver_path_, arguments_, deadline_.seconds_left());
    const Outcome without = run_freely(program, "no-such-driver.so");
    require_same_output(with, without);
    const Outcome hotspot = on_hotspot.get();
    require_same_output(with, hotspot);
    const double hotspot_ms = warm_round_ms(hotspot);
    const nlohmann::json report = nlohmann::json::parse(harness::read_file(scratch / "report.json"));
    return {decimal(warm_round_ms(with)),
            decimal(warm_round_ms(without)),
            decimal(hotspot_ms),
            ratio(hotspot_ms / warm_round_ms(with)),
            megabytes(report.at("bytes_to_device").get<double>() / options_.rounds),
            megabytes(report.at("bytes_to_host").get<double>() / options_.rounds),
            decimal(with.seconds, 2),
            decimal(without.seconds, 2),
            ratio(with.seconds / without.seconds)};
  }

  struct Measured {
    double kernel_ms;
    std::string out;
  };

  const DeviceOptions& options_;
  const Words arguments_;
  const std::string driver_path_;
  const cuda::Driver driver_;
  const Deadline deadline_;
  std::vector<double> speeds_;
  std::string failures_;
  std::map<std::string, Measured> measured_;
  std::optional<VendorProgram> vendor_;
};

}  // namespace

void print_device_tables(const DeviceOptions& options) {
  for (const std::string& name : options.programs) {
    if (select(kWorkloads, {name}).empty() && select(kNumericPrograms, {name}).empty() &&
        select(kNumericLibraries, {name}).empty())
      throw std::runtime_error("there is no program or suite " + name);
  }
  DeviceBench bench(options);
  bench.print_workloads(select(kWorkloads, options.programs));
  bench.print_vendor_peers();
  bench.print_costs();
  bench.print_numerics("numeric programs", select(kNumericPrograms, options.programs));
  // They have no such size.
  if (options.size != "gpu") bench.print_numerics("numeric libraries", select(kNumericLibraries, options.programs));
  bench.throw_failures();
}

}  // namespace craton::bench
