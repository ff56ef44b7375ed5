// cratonvm-bench ceiling: numeric programs on two cores, beside their twins in bench/cpu-twins.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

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

constexpr const char* kSuite = "test_classes/numerics";
constexpr std::array kVariants{"2", "1", "plain"};

// Compiled here and not by the build, because they are for this very processor and need Clang.
std::string compile_twins(const CeilingOptions& options, const harness::TempDir& scratch) {
  const auto compile = [&](Words args) {
    args.insert(args.begin(), {options.clang, "-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-I",
                               harness::source_path("")});
    require_success(harness::run({args}), options.clang);
  };
  const std::string folder = harness::source_path("bench/cpu-twins");
  compile({"-mllvm", "-polly", "-mllvm", "-polly-parallel", "-c", folder + "/plain.c", "-o", scratch / "plain.o"});
  Words args = harness::list_files(folder, ".cpp");
  args.insert(args.end(), {"--driver-mode=g++", "-std=c++20", "-mprefer-vector-width=512", "-pthread",
                           scratch / "plain.o", "-l:libgomp.so.1", "-o", scratch / "cpu-twin"});
  compile(args);
  return scratch / "cpu-twin";
}

// The numbers that the program's source gives for the size "cpu".
Words size_of(const Program& program) {
  const std::string source =
      harness::read_file(harness::source_path(fmt::format("{}/{}.java", kSuite, program.name())));
  const size_t start = source.find("case \"cpu\"");
  std::string line = source.substr(start, source.find(';', start) - start);
  std::erase(line, '_');
  Words size;
  for (double number : numbers_in(line, R"((\d+))")) size.push_back(decimal(number, 0));
  return size;
}

double twin_ms(Words args, const Words& size, const Outcome& ours) {
  args.insert(args.end(), size.begin(), size.end());
  const Outcome twin = harness::run({args, {{"OMP_NUM_THREADS", "2"}}});
  require_success(twin, "the twin");
  if (twin.out.empty() || !ours.out.ends_with(twin.out)) {
    throw std::runtime_error(fmt::format("cratonvm printed\n{}and the twin\n{}", ours.out, twin.out));
  }
  return warm_round_ms(twin);
}

std::vector<Program> select_programs(const Words& names) {
  std::vector<Program> all = Program::suite(kSuite);
  std::vector<Program> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Program::name);
    if (found == all.end()) throw std::runtime_error(fmt::format("{} is not in {}", name, kSuite));
    chosen.push_back(*found);
  }
  return names.empty() ? all : chosen;
}

}  // namespace

void print_ceiling_table(const CeilingOptions& options) {
  const std::vector<Program> programs = select_programs(options.programs);
  const harness::TempDir scratch;
  const std::string twins = compile_twins(options, scratch);
  const std::string rounds = std::to_string(options.rounds);
  const Table table(
      "Numeric programs on two cores. A speed is the twin's time over ours. Target: 0.5 beside the first.",
      {"program", "warm ms", "by hand", "speed", "on one thread", "speed", "Polly's", "speed"});
  std::array<std::vector<double>, kVariants.size()> speeds;
  for (const Program& program : programs) {
    harness::Command command = program.command({harness::launcher(), "--gpu", "--cpu-threads", "2"}, {"cpu", rounds});
    command.env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}};
    const Outcome ours = harness::run(command);
    require_success(ours, "cratonvm");
    Words cells = {decimal(warm_round_ms(ours))};
    for (size_t i = 0; i < kVariants.size(); ++i) {
      const double twin = twin_ms({twins, program.name(), kVariants[i], rounds}, size_of(program), ours);
      speeds[i].push_back(twin / warm_round_ms(ours));
      cells.insert(cells.end(), {decimal(twin), ratio(speeds[i].back())});
    }
    table.row(program.name(), cells);
  }
  Words means = {""};
  for (const std::vector<double>& column : speeds) means.insert(means.end(), {"", ratio(geometric_mean(column))});
  table.row("geometric mean", means);
}

}  // namespace craton::bench
