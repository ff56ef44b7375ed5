// Random loops, on good inputs and bad, must do on every target what they do in the interpreter.

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/harness/compiler_log.hpp"
#include "tests/harness/generated.hpp"
#include "tests/harness/offloaded_run.hpp"

namespace craton::harness {
namespace {

constexpr int kKernels = 120;

GeneratedProgram random_loops(int seed) { return {"random-loops", "Generator", "Loops", seed, kKernels}; }

// `counter` is the key of the report that counts runs on the target.
void compare_offloaded(const GeneratedProgram& program, Words options, const Environment& env, const char* counter,
                       const std::string& main = "Loops", int generated = kKernels) {
  const std::string report_file = program.folder / "report.json";
  options.insert(options.begin(), "--gpu-admit=strict");
  options.insert(options.end(), {"--gpu", "--gpu-min-work", "0", "--gpu-report", report_file});
  const std::string err = program.compare(std::move(options), env).err;
  EXPECT_EQ(err.substr(err.find("no GPU is available") != std::string::npos ? err.find('\n') + 1 : 0), "")
      << "a kernel that cannot be compiled falls back, with the right answer";

  int kernels = 0;
  int offloaded = 0;
  int faulted = 0;
  const nlohmann::json report = nlohmann::json::parse(read_file(report_file));
  for (const nlohmann::json& method : report.at("methods")) {
    if (method.at("class") != main) continue;
    ++kernels;
    offloaded += method.at(counter) > 0 ? 1 : 0;
    faulted += method.at("deopts") > 0 ? 1 : 0;
  }
  EXPECT_EQ(kernels, generated);
  EXPECT_GT(offloaded, generated / 2);
  EXPECT_GT(faulted, generated / 40);
}

TEST(RandomLoops, OnDevice) {
  for_each_seed(2, [](int seed) {
    const GeneratedProgram program = random_loops(seed);
    const std::string counts = program.folder / "simulator.json";
    compare_offloaded(program, {"-Xint"},
                      {{"CRATONVM_CUDA_DRIVER", test_driver()}, {"CUDA_SIM_PTXAS", "off"}, {"CUDA_SIM_STATS", counts}},
                      "gpu_launches");
    if (test_driver() == simulator()) {
      EXPECT_EQ(SimulatorCounts::read(counts).violations, 0U);
    }
  });
}

// Where a library that is linked to libcuda.so.1 finds the driver under test.
std::string library_path_for_test_driver() {
  const char* const others = std::getenv("LD_LIBRARY_PATH");
  return fmt::format("{}:{}", std::filesystem::path(test_driver()).parent_path().string(),
                     others != nullptr ? others : "");
}

// At these sizes a large device would run half of the loops without tiles.
TEST(RandomLoops, InTilesOnDevice) {
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 42;
    const GeneratedProgram program("random-loops", "TileGenerator", "Tiles", seed, kMethods);
    const std::string counts_file = program.folder / "simulator.json";
    const Environment env = {{"CRATONVM_CUDA_DRIVER", build_path("tests/random-loops/libsmall-device.so")},
                             {"LD_LIBRARY_PATH", library_path_for_test_driver()},
                             {"CUDA_SIM_PTXAS", "off"},
                             {"CUDA_SIM_STATS", counts_file}};
    EXPECT_EQ(program.compare({"-Xint", "--gpu", "--gpu-min-work", "0"}, env).err, "");
    if (test_driver() != simulator()) return;
    const nlohmann::json counts = nlohmann::json::parse(read_file(counts_file));
    EXPECT_EQ(counts.at("violations"), 0);
    std::istringstream limits(read_file(program.folder / "limits.txt"));
    int tiled = 0;
    for (std::string method, counter, limit; limits >> method >> counter >> limit; ++tiled) {
      EXPECT_LT(counts.at("kernels").at("java_Tiles_" + method).at(counter), std::stoll(limit))
          << counter << " of" << program.source_of(method);
    }
    EXPECT_EQ(tiled, 24) << "two of each family's three kernels, in all but two families";
  });
}

// The seeds take turns at AVX2, AVX-512 and SSE, as far as the processor has them.
const char* vectors_for(int seed) {
  constexpr const char* kVectors[] = {"-XX:UseAVX=0", "-XX:UseAVX=2", "-XX:UseAVX=3"};
  return kVectors[seed % 3];
}

TEST(RandomLoops, OnCores) {
  for_each_seed(3, [](int seed) {
    compare_offloaded(random_loops(seed), {vectors_for(seed), "--cpu-threads", "3"},
                      {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}, "cpu_parallel_runs");
  });
}

// Calls, fields, rows, lists and temporaries, among objects that are shared, null or of an unexpected class.
TEST(RandomLoops, OverObjects) {
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 60;
    const GeneratedProgram program("random-loops", "SceneGenerator", "SceneLoops", seed, kMethods);
    const std::string counts = program.folder / "simulator.json";
    compare_offloaded(program, {"-Xint", "--gpu-admit", "auto", "--gpu-resident-min", seed % 2 == 1 ? "256" : "off"},
                      {{"CRATONVM_CUDA_DRIVER", test_driver()}, {"CUDA_SIM_PTXAS", "off"}, {"CUDA_SIM_STATS", counts}},
                      "gpu_launches", "SceneLoops", kMethods);
    if (test_driver() == simulator()) {
      EXPECT_EQ(SimulatorCounts::read(counts).violations, 0U);
    }
    compare_offloaded(program, {"--gpu-admit", "auto"}, {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}},
                      "cpu_parallel_runs", "SceneLoops", kMethods);
  });
}

// A near miss of a shape may be refused or offloaded. The shape itself must be offloaded, or its misses test nothing.
void compare_near_misses(const GeneratedProgram& program, Words options, const Environment& env, const char* counter) {
  const std::string report_file = program.folder / "report.json";
  options.insert(options.end(), {"--gpu", "--gpu-admit", "auto", "--gpu-min-work", "0", "--gpu-report", report_file});
  program.compare(std::move(options), env);
  std::set<std::string> offloaded;
  const nlohmann::json report = nlohmann::json::parse(read_file(report_file));
  for (const nlohmann::json& method : report.at("methods")) {
    if (method.at("class") == "Loops" && method.at(counter) > 0) offloaded.insert(method.at("name").get<std::string>());
  }
  std::istringstream exact(read_file(program.folder / "exact.txt"));
  size_t shapes = 0;
  for (std::string method; exact >> method; ++shapes) {
    EXPECT_TRUE(offloaded.contains(method)) << program.source_of(method);
  }
  EXPECT_GT(shapes, 0U);
}

void check_near_misses(const std::string& generator) {
  for_each_seed(1, [&](int seed) {
    constexpr int kWithTwoMisses = 30;
    const GeneratedProgram program("random-loops", generator, "Loops", seed, kWithTwoMisses);
    compare_near_misses(program, {"-Xint"}, {{"CRATONVM_CUDA_DRIVER", test_driver()}, {"CUDA_SIM_PTXAS", "off"}},
                        "gpu_launches");
    compare_near_misses(program, {"--cpu-threads", "3"}, {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}},
                        "cpu_parallel_runs");
  });
}

TEST(RandomLoops, NearMisses) { check_near_misses("NearMissGenerator"); }

TEST(RandomLoops, NearMissesOfLibraryShapes) { check_near_misses("LibraryShapes"); }

// A kind of nest in NestShapes.java, and what the decision for at least one offloaded nest of that kind must say.
struct NestKind {
  const char* name;
  const char* decision;
};
constexpr NestKind kNestKinds[] = {
    {"scratch", "privatises"}, {"distribution", "distributed"}, {"interchange", "interchanged"}, {"fusion", "fused"},
    {"packing", "packs"},      {"sweeps", "Eligible"},          {"wavefront", "wavefront"}};

// The decisions for each generated method that was offloaded, with those for its helpers, such as kernel7_part2.
std::map<std::string, std::string> decisions_of_offloaded(const std::string& log, const std::string& report_file,
                                                          const char* counter) {
  std::map<std::string, std::string> decisions;
  const nlohmann::json report = nlohmann::json::parse(read_file(report_file));
  for (const nlohmann::json& method : report.at("methods")) {
    if (method.at("class") != "Nests" || method.at(counter) == 0) continue;
    const std::string name = method.at("name");
    std::istringstream lines(log);
    for (std::string line; std::getline(lines, line);) {
      if (line.find("Nests." + name + "(") != std::string::npos) decisions[name.substr(0, name.find('_'))] += line;
    }
  }
  return decisions;
}

// Returns, by kind, the decisions for the offloaded nests that have no near miss.
std::map<std::string, std::string> compare_with_nests(const GeneratedProgram& program, Words options,
                                                      const std::string& driver, const char* counter) {
  const std::string report_file = program.folder / "report.json";
  const std::string counts = program.folder / "simulator.json";
  options.insert(options.end(), {"--gpu", "--gpu-min-work", "0", "--print-gpu-decisions", "--gpu-report", report_file,
                                 "--gpu-exclude", "NestMemory.*", "--gpu-exclude", "NestInputs.*"});
  const Environment env = {{"CRATONVM_CUDA_DRIVER", driver}, {"CUDA_SIM_PTXAS", "off"}, {"CUDA_SIM_STATS", counts}};
  const std::string log = program.compare(std::move(options), env).err;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    EXPECT_TRUE(line.starts_with("INFO ") || line.find("no GPU is available") != std::string::npos) << line;
  }
  if (driver == simulator()) {
    EXPECT_EQ(SimulatorCounts::read(counts).violations, 0U);
  }

  std::map<std::string, std::string> decisions = decisions_of_offloaded(log, report_file, counter);
  std::map<std::string, std::string> of_exact_nests;
  std::istringstream kinds(read_file(program.folder / "kinds.txt"));
  for (std::string method, kind, misses; kinds >> method >> kind >> misses;) {
    if (misses == "0") of_exact_nests[kind] += decisions[method];
  }
  return of_exact_nests;
}

void compare_nests(int seed, Words options, const std::string& driver, const char* counter) {
  constexpr int kMethods = 60;
  const GeneratedProgram program("random-loops", "NestGenerator", "Nests", seed, kMethods);
  std::map<std::string, std::string> of_exact_nests = compare_with_nests(program, std::move(options), driver, counter);
  for (const NestKind& kind : kNestKinds) {
    if (kind.name == std::string_view("wavefront") && driver == test_driver()) continue;
    EXPECT_NE(of_exact_nests[kind.name].find(kind.decision), std::string::npos)
        << "no offloaded nest of the kind " << kind.name << " says " << kind.decision;
  }
}

TEST(RandomLoops, NestsOnDevice) {
  for_each_seed(1, [](int seed) { compare_nests(seed, {"-Xint"}, test_driver(), "gpu_launches"); });
}

TEST(RandomLoops, NestsOverResidentRowsOnDevice) {
  for_each_seed(
      1, [](int seed) { compare_nests(seed, {"-Xint", "--gpu-resident-min", "64"}, test_driver(), "gpu_launches"); });
}

TEST(RandomLoops, NestsOnCores) {
  for_each_seed(2, [](int seed) {
    compare_nests(seed, {vectors_for(seed), "--cpu-threads", "3"}, "no-such-driver.so", "cpu_parallel_runs");
  });
}

void compare_time_loops(int seed, Words options, const std::string& driver, const char* counter) {
  constexpr int kMethods = 30;
  const GeneratedProgram program("random-loops", "TimeLoopGenerator", "Nests", seed, kMethods);
  const std::map<std::string, std::string> decisions = compare_with_nests(program, std::move(options), driver, counter);
  // The spelling that a seed draws may rule out a kind.
  const auto is_time_loop = [](const auto& kind) { return kind.second.find("a time loop") != std::string::npos; };
  EXPECT_GE(std::ranges::count_if(decisions, is_time_loop), 2);
}

TEST(RandomLoops, TimeLoopsOnCores) {
  for_each_seed(2, [](int seed) {
    compare_time_loops(seed, {vectors_for(seed), "--cpu-threads", "3"}, "no-such-driver.so", "cpu_parallel_runs");
  });
}

TEST(RandomLoops, TimeLoopsOnDevice) {
  for_each_seed(
      1, [](int seed) { compare_time_loops(seed, {"-Xint", "--gpu-resident-min=1k"}, test_driver(), "gpu_launches"); });
}

// This seed has an inner loop over a row that folding shows never to run.
TEST(RandomLoops, NestsWithARowThatIsNeverLoaded) {
  compare_nests(106, {"--cpu-threads", "3"}, "no-such-driver.so", "cpu_parallel_runs");
}

TEST(RandomLoops, Compiled) {
  for_each_seed(1, [](int seed) {
    const std::string log = random_loops(seed).compare({"-Xcomp", "-verbose:jit"}).err;
    expect_no_compiler_error(log);
    EXPECT_NE(log.find(fmt::format("compiled Loops.kernel{}(", kKernels - 1)), std::string::npos);
  });
}

}  // namespace
}  // namespace craton::harness
