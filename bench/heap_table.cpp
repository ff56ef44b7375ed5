// cratonvm-bench heaps: corners where a collector can be far slower than usual, beside HotSpot's default one.
// cratonvm-bench threads: the same for virtual threads, on each JDK that has them.
// A program with a `longer` header is run with those arguments too, which does not count towards the means.

#include "bench/comparison.hpp"
#include "bench/figures.hpp"
#include "bench/tables.hpp"
#include "tests/harness/jdk_choice.hpp"
#include "tests/harness/text.hpp"

namespace craton::bench {
namespace {

// In milliseconds, if the program measures it.
std::string longest_gap(const std::vector<harness::Outcome>& runs) {
  if (!harness::contains(runs.front().err, "longest gap")) return "";
  return decimal(
      least(runs, [](const harness::Outcome& run) { return numbers_in(run.err, R"(longest gap (\d+))")[0]; }), 0);
}

struct Ratios {
  double speed;
  double size;
};

Table make_table() {
  return {
      "Whole processes. A speed is HotSpot's time over ours:",
      {"program", "process ms", "HotSpot's", "speed", "peak MB", "HotSpot's", "ratio", "longest gap ms", "HotSpot's"}};
}

// Prints a row.
Ratios compare(const Table& table, const harness::Program& program, const std::string& title,
               const harness::Words& arguments, int runs) {
  std::vector<harness::Outcome> ours;
  std::vector<harness::Outcome> hotspot;
  for (int run = 0; run < runs; ++run) {
    ours.push_back(harness::run(program.command({harness::launcher()}, arguments)));
    hotspot.push_back(harness::run(program.command({harness::jdk_tool("java")}, arguments)));
    require_same_output(ours.back(), hotspot.back());
  }
  const double ms[] = {least(ours, process_ms), least(hotspot, process_ms)};
  const double bytes[] = {least(ours, resident_bytes), least(hotspot, resident_bytes)};
  const Ratios ratios = {ms[1] / ms[0], bytes[0] / bytes[1]};
  table.row(title, {decimal(ms[0], 0), decimal(ms[1], 0), ratio(ratios.speed), megabytes(bytes[0]), megabytes(bytes[1]),
                    ratio(ratios.size), longest_gap(ours), longest_gap(hotspot)});
  return ratios;
}

}  // namespace

void print_thread_table(int runs) {
  const Table table = make_table();
  for (const int feature : {21, 25}) {
    const std::optional<std::string> home = harness::installed_jdk(feature);
    if (!home) continue;
    const harness::JdkChoice choice(*home);
    for (const harness::Program& program : harness::Program::suite("bench/threads"))
      compare(table, program, program.name() + " on " + std::to_string(feature), {}, runs);
  }
}

void print_heap_table(int runs) {
  const Table table = make_table();
  std::vector<double> speeds;
  std::vector<double> sizes;
  for (const harness::Program& program : harness::Program::suite("bench/heaps")) {
    const auto [speed, size] = compare(table, program, program.name(), program.words("args"), runs);
    speeds.push_back(speed);
    sizes.push_back(size);
    if (const harness::Words longer = program.words("longer"); !longer.empty()) {
      compare(table, program, program.name() + ", longer", longer, runs);
    }
  }
  table.row("geometric mean", {"", "", ratio(geometric_mean(speeds)), "", "", ratio(geometric_mean(sizes)), "", ""});
}

}  // namespace craton::bench
