// Rows that stay on the device, and the solvers that need them to.

#include "tests/offload/resident_run.hpp"

namespace craton::offload {
namespace {

const Words kAuto = {"--gpu-admit=auto"};

Words rows(const std::string& scenario, int size) { return {"Rows", scenario, std::to_string(size)}; }

Setting with(Setting setting, const Words& more) {
  for (const Words& words : {kAuto, more}) setting.options.insert(setting.options.end(), words.begin(), words.end());
  return setting;
}

ResidentRun run_rows(const std::string& scenario, int size, const Words& more = {}) {
  return {rows(scenario, size), with(resident_on_any_device(), more)};
}

TEST(Rows, StayOnTheDeviceAcrossCallsAndCollections) {
  constexpr int kBytes = 4 * 200 * 200;
  const ResidentRun run = run_rows("collected", 200);
  EXPECT_EQ(run.launches("step"), 10);
  EXPECT_LT(run.sent(), 2.1 * kBytes);
  EXPECT_LT(run.fetched(), 1.05 * kBytes);
}

TEST(Rows, SurviveAnyOrderOfLaunchesExchangesAndHostAccesses) {
  for (const Setting& setting : {resident_on_any_device(), resident({{"CUDA_SIM_STREAMS", "eager"}}),
                                 resident({{"CUDA_SIM_MEMORY", "130000"}}), on_refusing_system("gvisor")}) {
    const ResidentRun run(rows("shuffle", 300), with(setting, {}));
    for (const char* kernel : {"step", "blur", "some", "divide", "hash", "hashBoth", "subtract", "scale"}) {
      EXPECT_GT(run.launches(kernel), 2) << kernel;
    }
    EXPECT_EQ(run.lines(kWarning), Words{});
  }
}

TEST(Rows, TheHostMovesSingleNumbersOfEveryTypeBetweenLaunches) {
  for (const char* tier : {"-Xint", "-Xbatch"}) {
    const ResidentRun shorter = run_rows("scalars", 3, {tier});
    const ResidentRun longer = run_rows("scalars", 13, {tier});
    EXPECT_EQ(longer.launches("widen"), 13);
    // Each step writes one number of each type, and reads two but for a short that it only writes.
    constexpr int kBytesOfEachType = 1 + 2 + 2 + 4 + 8 + 4 + 8;
    EXPECT_EQ(longer.sent() - shorter.sent(), 10 * kBytesOfEachType) << tier;
    EXPECT_EQ(longer.fetched() - shorter.fetched(), 10 * (2 * kBytesOfEachType - 2)) << tier;
  }
}

TEST(Rows, LoseNoStoreOfOtherThreadsBesideLaunches) { EXPECT_GT(run_rows("rivals", 30).launches("blur"), 0); }

TEST(Rows, OneThatOutlivesTheOthersKeepsOnlyItsOwnPages) {
  const ResidentRun run = run_rows("survivors", 60, {"-Xint", "-Xmx32m"});
  EXPECT_EQ(run.launches("subtract"), 15);
  EXPECT_GT(run.details("a resident slab of"), 0);
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
  // A real driver takes over 100 MB itself.
  const size_t with_two = run_rows("survivors", 2, {"-Xint", "-Xmx32m"}).outcome.peak_resident_bytes;
  EXPECT_LT(run.outcome.peak_resident_bytes, with_two + (size_t{60} << 20)) << "the matrices take 240 MB in all";
#endif
}

TEST(Rows, AShortLoopFollowsThemToTheDevice) {
  Setting setting = resident();
  setting.options = {"--gpu", "--gpu-admit=auto", "--gpu-resident-min=1k", "--cpu-threads=2", "--gpu-rates=core=0.01"};
  const ResidentRun run(rows("shrinking", 12'000), setting);
  // The host reads the column until it has fetched the rows a few times.
  constexpr int kRoundTrips = 3;
  EXPECT_GT(run.launches("some"), 2 * kRoundTrips);
  EXPECT_GE(run.launches("total"), run.launches("some") - kRoundTrips);
  EXPECT_LT(run.fetched(), kRoundTrips * 12'000 * 48);
}

TEST(Rows, OfATableThatTheHostWalksBackStayOnTheHost) {
  Setting setting = resident();
  setting.options = {"--gpu", "--gpu-admit=auto", "--gpu-resident-min=1k", "--cpu-threads=2",
                     "--gpu-rates=core=5,launch=1,bus=1"};
  const ResidentRun run(rows("table", 12), setting);
  constexpr int kRows = 12 * 100;
  EXPECT_GT(run.launches("nextRow"), 0) << "by its estimate, each row gains";
  EXPECT_LT(run.launches("nextRow"), kRows / 20);
}

TEST(Rows, TheSearchForAPivotFollowsThemWithoutBeingForced) {
  constexpr int kOrder = 288;
  Setting setting = resident();
  setting.options = {"--gpu", "--gpu-admit=auto", "--gpu-resident-min=1k", "--cpu-threads=2", "--gpu-rates=core=0.5"};
  const std::string classes = fmt::format("{}:{}", harness::classes("offload"), harness::classes("numerics"));
  const ResidentRun run({"-cp", classes, "Solvers", "PivotedLu", std::to_string(kOrder), "1"}, setting);
  EXPECT_GT(run.launches("factor"), kOrder) << "the search and the update are a launch each";
  const double ratio = static_cast<double>(run.sent() + run.fetched()) / (2 * 8 * kOrder * kOrder);
  EXPECT_GE(ratio, 0.9);
  EXPECT_LE(ratio, 1.2);
  RecordProperty("ratio", fmt::format("{:.3f}", ratio));
}

TEST(LostDevice, LosesNoRowsAtAnyCall) { fail_calls_in_turn(rows("tour", 20), 700, 3, {"--gpu-admit=auto", "-Xint"}); }
TEST(LostDevice, NorToAnErrorThatPasses) { fail_calls_in_turn(rows("tour", 20), 1, 7, {"--gpu-admit=auto", "-Xint"}); }
TEST(LostDevice, HasItsRowsReplayedOnCores) {
  fail_calls_in_turn(rows("shuffle", 300), 700, 601, kAuto);
  fail_calls_in_turn(rows("scalars", 4), 700, 331, kAuto);
}

TEST(RefusedMemory, CostsNoRows) {
  for (const char* refusal : {"once", "full"}) {
    for (int nth = 1; nth <= 30 && !HasFailure(); nth += 2) {
      SCOPED_TRACE(fmt::format("{}:{}", refusal, nth));
      const ResidentRun run(rows("tour", 20), with(on_refusing_system(fmt::format("{}:{}", refusal, nth)), {}));
      EXPECT_EQ(run.lines("the system refuses").size(), 1);
      EXPECT_EQ(run.launches("step"), 3);
    }
  }
}

struct Solver {
  const char* name;
  Words kernels;
  double grids;          // The least that can cross the bus, however many steps there are,
  double bytes_of_step;  // and for what the host reads and writes in each.
};

constexpr int kSide = 128;

const Solver kSolvers[] = {
    // A plate goes up, and one comes back.
    {"HeatPlate", {"sweep"}, 2, 0},
    // Four fields go up and three come back. The antenna adds to one number.
    {"Cavity", {"advance"}, 7, 2 * 8},
    // It has as many steps as rows.
    {"PivotedLu", {"factor"}, 2, 0},
    // The host clears one vector, and adds up its squares in order.
    {"PowerIteration", {"applyNormal"}, 1, 2 * 8 * kSide},
    // Three grids are read before they are written. The host needs two dot products.
    {"Poisson", {"applyLaplacian", "dot", "descend", "turn"}, 3, 2 * 8},
};

void PrintTo(const Solver& solver, std::ostream* out) { *out << solver.name; }

class Solvers : public testing::TestWithParam<Solver> {
 protected:
  static Words program(int side, int steps) {
    const std::string name = GetParam().name;
    Words words = {"-cp", fmt::format("{}:{}:{}", harness::classes("offload"), harness::classes("numerics"),
                                      harness::classes("poisson"))};
    if (name != "Poisson") words.emplace_back("Solvers");
    words.insert(words.end(), {name, std::to_string(side), std::to_string(steps)});
    return words;
  }

  static double bytes_moved(int steps) {
    const ResidentRun run(program(kSide, steps), with(resident(), {}));
    for (const std::string& kernel : GetParam().kernels) EXPECT_GT(run.launches(kernel), 0) << kernel;
    return run.simulator.at("bytes_to_device").get<double>() + run.simulator.at("bytes_to_host").get<double>();
  }
};

TEST_P(Solvers, MoveLittleMoreThanTheLeastBytes) {
  const Solver& solver = GetParam();
  constexpr int kSteps = 4;
  const double moved = bytes_moved(kSteps);
  const double ratio = moved / (solver.grids * 8 * kSide * kSide + kSteps * solver.bytes_of_step);
  EXPECT_GE(ratio, 0.95);
  EXPECT_LE(ratio, 1.2);
  RecordProperty("ratio", fmt::format("{:.3f}", ratio));
  if (solver.name == std::string_view("PivotedLu")) return;
  const double each = (bytes_moved(3 * kSteps) - moved) / (2 * kSteps);
  EXPECT_LE(each, 1.2 * solver.bytes_of_step);
  RecordProperty("step", fmt::format("{:.0f}", each));
}

TEST_P(Solvers, LoseNothingWithTheDevice) {
  const Words options = {"--gpu-admit=auto", "--gpu-resident-min=64", "-Xint"};
  const int calls = ResidentRun(program(12, 3), resident({}, options)).simulator.at("calls");
  fail_calls_in_turn(program(12, 3), 700, calls / 16, options);
}

INSTANTIATE_TEST_SUITE_P(Simulated, Solvers, testing::ValuesIn(kSolvers), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::offload
