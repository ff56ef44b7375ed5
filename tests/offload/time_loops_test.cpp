// Loops whose steps are sweeps, and the tiles that fuse those.
#include <numeric>
#include <random>
#include <ranges>

#include "loops/trapezoids.hpp"
#include "tests/harness/text.hpp"
#include "tests/offload/resident_run.hpp"

namespace craton::offload {
namespace {

using harness::contains;

// More than are bound at a time, and odd, so that two arrays that take turns end up exchanged.
constexpr int kSteps = 151;
const Words kProgram = {"TimeLoops", "61", std::to_string(kSteps)};

struct Expected {
  const char* method;
  int sweeps;
};
constexpr Expected kTimeLoops[] = {{"fields", 2}, {"turns", 1}, {"offsets", 1}, {"scalars", 1}};

Execution run_time_loops(Words options, const std::string& driver) {
  options.insert(options.end(), {"--gpu-admit=auto", "--print-gpu-decisions"});
  Execution run(kProgram, with_options(options, driver));
  EXPECT_EQ(run.outcome.out, hotspot_output(kProgram)) << run.outcome.err;
  return run;
}

TEST(TimeLoops, AreEnteredOnceOnCores) {
  for (const char* threads : {"1", "3"}) {
    const Execution run = run_time_loops({"--cpu-threads", threads}, kNoDriver);
    EXPECT_TRUE(contains(run.outcome.err, "a time loop of 2 sweeps")) << run.outcome.err;
    // The first step runs in place, and so does an odd one or one that throws.
    for (const auto [method, sweeps] : kTimeLoops) {
      EXPECT_GT(run.runs_on_cores(method), sweeps) << method;
      EXPECT_LE(run.runs_on_cores(method), 2 * sweeps + 1) << method;
    }
  }
}

// The lengths of rows are in a column, which is not yet filled when the guards are checked.
TEST(TimeLoops, TakeNoGuardsInputFromAColumn) {
  Setting setting = with_options({"--gpu-admit=auto"}, kNoDriver);
  setting.env = {{"CRATONVM_LOG", "gpu.offload=debug"}};
  const Words verdicts =
      Execution(kProgram, setting).lines("DEBUG gpu.offload: TimeLoops.ragged([[D[D)V is specialised: ");
  ASSERT_FALSE(verdicts.empty());
  for (const std::string& verdict : verdicts) EXPECT_FALSE(contains(verdict, "a time loop")) << verdict;
}

TEST(TimeLoops, LeaveTheirSweepsToTheDeviceIfNothingIsGathered) {
  const Execution run = run_time_loops({}, harness::test_driver());
  for (const char* method : {"turns", "scalars"}) EXPECT_GE(run.launches(method), kSteps) << method;
  for (const auto [method, sweeps] : kTimeLoops) EXPECT_EQ(run.runs_on_cores(method), 0) << method;
}

TEST(TimeLoops, AreFusedOnCoresIfTheirSweepsWouldNotGainOnTheDevice) {
  const auto run_with = [](const std::string& rates) {
    return ResidentRun({"TimeLoops", "300", "21"}, {.options = {"--gpu", "--gpu-admit=auto", "--gpu-resident-min=1k",
                                                                "--cpu-threads=2", "--gpu-rates", rates}});
  };
  const ResidentRun slow_device = run_with("launch=1000");
  EXPECT_EQ(slow_device.launches("turns"), 0);
  EXPECT_GT(slow_device.runs_on_cores("turns"), 0);
  EXPECT_LE(slow_device.runs_on_cores("turns"), 3);
  EXPECT_GE(run_with("core=0.1").launches("turns"), 20);
}

Words fields_alone(int steps) { return {"TimeLoops", "40", std::to_string(steps), "fields"}; }

TEST(TimeLoops, GatherTheirRowsOnceForTheDevice) {
  const Setting setting = resident({}, {"--gpu-admit=auto"});
  const ResidentRun shorter(fields_alone(5), setting);
  const ResidentRun longer(fields_alone(45), setting);
  EXPECT_GE(longer.simulator.at("launches"), 2 * 45);
  EXPECT_EQ(longer.sent(), shorter.sent());
  EXPECT_EQ(longer.fetched(), shorter.fetched());
}

TEST(LostDevice, LosesNoStepOfATimeLoop) {
  fail_calls_in_turn(fields_alone(4), 700, 5, {"--gpu-admit=auto", "-Xint"});
  fail_calls_in_turn(fields_alone(4), 700, 29, {"--gpu-admit=auto"});
}

TEST(TimeLoops, AreVerifiedLikeAnyKernel) {
  const Execution run = run_time_loops({"--gpu-verify"}, kNoDriver);
  EXPECT_FALSE(contains(run.outcome.err, "differs")) << run.outcome.err;
  for (const auto [method, sweeps] : kTimeLoops) EXPECT_LE(run.runs_on_cores(method), 2 * sweeps + 1) << method;
}

constexpr int64_t kElements = 400;
using Memory = std::array<std::array<uint64_t, kElements>, 3>;

// It writes one array and reads the others, mostly near the same place.
ir::Sweep random_sweep(std::mt19937& random) {
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random() % (high - low + 1));
  };
  ir::Sweep sweep = {between(0, 9) == 0 ? 1 : between(60, 90), {}};
  const auto written = static_cast<uint64_t>(between(0, 2));
  for (uint64_t i = 0; i < 3; ++i) {
    const bool is_odd = between(0, 11) == 0;
    const int64_t stride = !is_odd ? 3 : i == 0 ? 2 * between(0, 1) - 1 : between(-3, 3);
    const int64_t low = (stride < 0 ? 300 : 10) + between(0, sweep.length == 1 ? 80 : 9);
    const int64_t high = low + between(0, i == 0 ? std::abs(stride) - 1 : 5);
    sweep.accesses.push_back(
        {(written + i) % 3, i == 0, stride, low, high, between(0, 30), kElements - between(1, 200)});
  }
  return sweep;
}

void run_range(const ir::Sweep& sweep, int64_t begin, int64_t end, Memory& memory) {
  for (int64_t index = begin; index < end; ++index) {
    uint64_t mixed = index;
    for (const ir::Sweep::Access& access : std::views::reverse(sweep.accesses)) {
      const int64_t last = std::min(access.high + index * access.stride, access.last);
      for (int64_t at = std::max(access.low + index * access.stride, access.first); at <= last; ++at) {
        uint64_t& element = memory[access.array][at];
        mixed = mixed * 1'000'003 + element;
        if (access.writes) element = mixed;
      }
    }
  }
}

TEST(Trapezoids, KeepEveryDependenceInAnyOrderOfTiles) {
  int fused = 0;
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const std::array sweeps = {random_sweep(random), random_sweep(random), random_sweep(random)};
    Memory expected;
    for (auto& array : expected) std::ranges::generate(array, std::ref(random));
    Memory found = expected;
    ir::Trapezoids tiles(1 + static_cast<int64_t>(random() % 50));
    std::vector<const ir::Sweep*> added;
    for (const ir::Sweep* next = sweeps.data(); added.size() < 20 && tiles.add(*next); next = &sweeps[random() % 3]) {
      added.push_back(next);
      run_range(*next, 0, next->length, expected);
    }
    for (const ir::Trapezoids::Kind kind : {ir::Trapezoids::Kind::Shrinking, ir::Trapezoids::Kind::Growing}) {
      std::vector<int64_t> order(tiles.count(kind));
      std::iota(order.begin(), order.end(), 0);
      std::ranges::shuffle(order, random);
      for (const int64_t tile : order) {
        tiles.run(kind, tile, [&](size_t i, int64_t begin, int64_t end) { run_range(*added[i], begin, end, found); });
      }
    }
    ASSERT_EQ(found, expected) << "seed " << seed;
    fused += added.size() > 4 ? 1 : 0;
  }
  EXPECT_GT(fused, 500);
}

}  // namespace
}  // namespace craton::offload
