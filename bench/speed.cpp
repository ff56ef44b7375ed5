// cratonvm-bench speed: compiled code, and admitted loops on CPU cores, beside the fastest HotSpot installed.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "bench/chart.hpp"
#include "bench/comparison.hpp"
#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::bench {
namespace {

using harness::Outcome;
using harness::Program;
using harness::Words;

struct Group {
  std::string title;
  std::vector<Program> programs;
};

bool offloads(const Program& program) { return !program.words("needs").empty(); }

// Keeps the programs that `names` lists, or all if it is empty.
std::vector<Group> select_groups(const Words& names) {
  std::vector<Program> unseen_general;
  std::vector<Program> unseen_strict;
  for (const Program& program : Program::suite("bench/unseen")) {
    (program.strict() ? unseen_strict : unseen_general).push_back(program);
  }
  std::vector<Program> strict;
  std::vector<Program> natural;
  for (const Program& program : Program::suite("bench/workloads"))
    (program.strict() ? strict : natural).push_back(program);
  std::vector<Program> unseen_numerics;
  std::vector<Program> unseen_calls;
  for (const Program& program : Program::suite("bench/unseen-numerics")) {
    (program.words("jars").empty() ? unseen_numerics : unseen_calls).push_back(program);
  }
  std::vector<Group> groups = {
      {"Numeric programs on CPU cores", Program::suite("test_classes/numerics")},
      {"Third-party numeric libraries on CPU cores", Program::suite("bench/numeric-libraries")},
      {"Strict workloads on CPU cores", strict},
      {"Auto and stream workloads on CPU cores", natural},
      {"A language model over a mapped file, on CPU cores", Program::suite("examples/decoder")},
      {"Numeric programs written apart from the optimiser", unseen_numerics},
      {"Library calls chosen apart from the optimiser", unseen_calls},
      {"Strict workloads written after the compiler", unseen_strict},
      {"Large applications", Program::suite("bench/applications")},
      {"General benchmarks", Program::suite("bench/benchmarks")},
      {"General benchmarks written after the compiler", unseen_general}};
  if (names.empty()) return groups;

  std::set<std::string> known;
  for (Group& group : groups) {
    for (const Program& program : group.programs) known.insert(program.name());
    std::erase_if(group.programs, [&](const Program& each) { return std::ranges::count(names, each.name()) == 0; });
  }
  for (const std::string& name : names) {
    if (!known.contains(name)) throw std::runtime_error(fmt::format("{} is none of {}", name, fmt::join(known, ", ")));
  }
  std::erase_if(groups, [](const Group& group) { return group.programs.empty(); });
  return groups;
}

// The launchers of the HotSpots that can run our class files, each once however many links lead to it.
std::set<std::string> installed_hotspots() {
  constexpr int kOldestVersion = 17;
  Words homes = harness::list_files("/usr/lib/jvm");
  homes.push_back(harness::java_home());
  std::set<std::string> launchers;
  for (const std::string& home : homes) {
    const std::string java = home + "/bin/java";
    if (std::filesystem::exists(java)) launchers.insert(std::filesystem::canonical(java));
  }
  std::erase_if(launchers, [](const std::string& java) {
    const std::string banner = harness::run({{java, "-version"}}).err;
    return banner.find("Server VM") == std::string::npos || numbers_in(banner, R"(version "(\d+))")[0] < kOldestVersion;
  });
  if (launchers.empty()) throw std::runtime_error("no HotSpot is installed");
  return launchers;
}

struct Costs {
  double warm_ms = 0;
  double process_seconds = 0;
  double peak_bytes = 0;
};

// Each figure is the least of its kind, so they may come from different runs.
Costs least_costs(const std::vector<Outcome>& runs) {
  return {least(runs, warm_round_ms), least(runs, process_ms) / 1000, least(runs, resident_bytes)};
}

struct Measurement {
  Costs ours;
  Costs hotspot;
  uint64_t runs_on_cores = 0;
};

Measurement measure(const Program& program, const Words& arguments, const std::set<std::string>& hotspots) {
  const harness::TempDir scratch;
  Words vm = offloads(program) ? program.gpu_options() : Words();
  if (offloads(program)) vm.insert(vm.end(), {"--gpu-report", scratch / "report.json"});
  vm.insert(vm.begin(), harness::launcher());
  harness::Command command = program.command(vm, arguments);
  command.env = {{"CRATONVM_CUDA_DRIVER", scratch / "no-such-driver.so"}};
  const Outcome ours = harness::run(command);

  std::vector<Outcome> peers;
  for (const std::string& java : hotspots) {
    peers.push_back(harness::run(program.command({java}, arguments)));
    require_same_output(ours, peers.back());
  }
  Measurement result{least_costs({ours}), least_costs(peers)};
  if (offloads(program)) {
    std::vector<double> runs =
        numbers_in(harness::read_file(scratch / "report.json"), R"("cpu_parallel_runs": *(\d+))");
    result.runs_on_cores = static_cast<uint64_t>(std::reduce(runs.begin(), runs.end()));
  }
  return result;
}

ChartGroup print_group(const Group& group, const Words& arguments, const std::set<std::string>& hotspots) {
  Words headings = {"program",   "warm ms", "HotSpot's", "speed",     "process s",
                    "HotSpot's", "speed",   "peak MB",   "HotSpot's", "ratio"};
  if (offloads(group.programs.front())) headings.emplace_back("runs on cores");
  const Table table(group.title + ":", headings);
  ChartGroup chart{group.title, {}};
  std::vector<double> warm;
  std::vector<double> process;
  std::vector<double> memory;
  for (const Program& program : group.programs) {
    const auto [ours, hotspot, runs_on_cores] = measure(program, arguments, hotspots);
    warm.push_back(hotspot.warm_ms / ours.warm_ms);
    process.push_back(hotspot.process_seconds / ours.process_seconds);
    memory.push_back(ours.peak_bytes / hotspot.peak_bytes);
    table.row(program.name(),
              {decimal(ours.warm_ms), decimal(hotspot.warm_ms), ratio(warm.back()), decimal(ours.process_seconds, 2),
               decimal(hotspot.process_seconds, 2), ratio(process.back()), megabytes(ours.peak_bytes),
               megabytes(hotspot.peak_bytes), ratio(memory.back()), whole(runs_on_cores)});
    chart.rows.push_back({program.name(), warm.back(), process.back()});
  }
  const ChartRow mean{"geometric mean", geometric_mean(warm), geometric_mean(process)};
  table.row(mean.name, {"", "", ratio(mean.warm), "", "", ratio(mean.process), "", "", ratio(geometric_mean(memory))});
  chart.rows.push_back(mean);
  return chart;
}

}  // namespace

void print_speed_tables(const SpeedOptions& options) {
  const std::vector<Group> groups = select_groups(options.programs);
  const std::set<std::string> hotspots = installed_hotspots();
  fmt::print("Size {}, {} rounds. A speed is HotSpot's time over ours. HotSpot's figures are the best of {}.\n\n",
             options.size, options.rounds, fmt::join(hotspots, ", "));
  std::vector<ChartGroup> chart;
  chart.reserve(groups.size());
  for (const Group& group : groups) {
    chart.push_back(print_group(group, {options.size, std::to_string(options.rounds)}, hotspots));
  }
  if (!options.chart.empty()) harness::write_file(std::filesystem::absolute(options.chart), speed_chart(chart));
}

}  // namespace craton::bench
