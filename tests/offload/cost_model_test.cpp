#include "offload-cache/policy/cost_model.hpp"

#include <gtest/gtest.h>

#include <array>

namespace craton::offload {
namespace {

constexpr Rates kRates = {.bus_bytes_per_nano = 10,
                          .launch_micros = 10,
                          .gpu_operations_per_nano = 5000,
                          .gpu_bytes_per_nano = 1000,
                          .core_operations_per_nano = 10,
                          .host_bytes_per_nano = 40};

// 80 MB: 2 ms on the cores, 0.08 ms on the device, and 8 ms on the bus.
constexpr Workload kStreaming = {.points = 1e7, .operations = 6e7, .bytes_touched = 8e7, .cores = 8};
constexpr Workload kHeavy = {.points = 1e6, .operations = 1e10, .bytes_touched = 1e7, .bytes_copied = 1e7, .cores = 8};

// How many calls go to the other side first, or -1 for a thousand.
int calls_until(bool prefers_gpu, CostModel& model, const Workload& workload, std::span<Migration> migrations) {
  for (int calls = 0; calls < 1000; ++calls) {
    if (model.choose(kRates, workload, migrations).prefers_gpu == prefers_gpu) return calls;
  }
  return -1;
}

bool prefers_gpu(const Workload& workload, Migration migration = {}) {
  return CostModel().choose(kRates, workload, {&migration, 1}).prefers_gpu;
}

TEST(CostModel, WeighsTheWorkAgainstTheBusAndTheLaunch) {
  EXPECT_TRUE(prefers_gpu(kHeavy));
  EXPECT_TRUE(prefers_gpu(kStreaming));
  EXPECT_FALSE(prefers_gpu(kStreaming, {.bytes_to_migrate = 8e7}));
  EXPECT_FALSE(prefers_gpu({.points = 1e4, .operations = 6e4, .bytes_touched = 8e4, .waits = true, .cores = 8}));
}

TEST(CostModel, LearnsWhatResidentLaunchesTakeButNotFromOneHiccup) {
  // 27 us on the cores, and by the rates 4 us on the device.
  const Workload small = {.points = 1e5, .operations = 6e5, .bytes_touched = 1e6, .cores = 8};
  for (const bool has_waited : {false, true}) {
    CostModel model;
    const auto observe = [&](int times, double nanos) {
      for (int i = 0; i < times; ++i) model.observe_resident_launch(kRates, small, has_waited, nanos);
      return model.choose(kRates, small, {}).prefers_gpu;
    };
    EXPECT_TRUE(observe(3, has_waited ? 11e3 : 3e3));
    EXPECT_TRUE(observe(1, 5e6));
    EXPECT_FALSE(observe(8, 200e3));
  }
}

TEST(CostModel, KnowsThatOneGpuThreadIsSlow) {
  EXPECT_FALSE(prefers_gpu({.points = 32, .operations = 1e9, .cores = 8}));
  EXPECT_TRUE(prefers_gpu({.points = 32, .operations = 1e9}));
}

TEST(CostModel, WeighsDoublesByTheDevicesRatio) {
  Workload doubles = kHeavy;
  doubles.double_operations = kHeavy.operations;
  Rates rates = kRates;
  EXPECT_TRUE(CostModel().choose(rates, doubles, {}).prefers_gpu);
  rates.float_to_double_speed = 64;
  EXPECT_FALSE(CostModel().choose(rates, doubles, {}).prefers_gpu);
  EXPECT_TRUE(CostModel().choose(rates, kHeavy, {}).prefers_gpu);
}

TEST(CostModel, UploadsWhenTheCallsSoFarWouldHavePaidForIt) {
  CostModel model;
  std::array<Migration, 2> migrations = {{{.bytes_to_migrate = 2e7}, {.bytes_to_migrate = 6e7}}};
  EXPECT_EQ(calls_until(true, model, kStreaming, migrations), 4);
}

TEST(CostModel, MovesNewArraysAtOnceWithHalfOfWhatTheOldOnesHaveGained) {
  CostModel model;
  const auto calls_until_moved = [&] {
    Migration fresh = {.bytes_to_migrate = 8e7};
    return calls_until(true, model, kStreaming, {&fresh, 1});
  };
  EXPECT_EQ(calls_until_moved(), 4);
  Migration resident;
  for (int call = 0; call < 14; ++call) model.choose(kRates, kStreaming, {&resident, 1});
  EXPECT_EQ(calls_until_moved(), 0);
  EXPECT_EQ(calls_until_moved(), 0);
  EXPECT_GT(calls_until_moved(), 0) << "the savings are spent";
}

TEST(CostModel, MovesAnArrayEverMoreRarelyIfThatNeverPays) {
  CostModel model;
  Migration taken_back = {.bytes_to_migrate = 8e7};
  int moves = 0;
  for (int call = 0; call < 10'000; ++call) moves += model.choose(kRates, kStreaming, {&taken_back, 1}).prefers_gpu;
  EXPECT_LT(moves, 30) << "by ski rental alone it would move on every fifth call";

  taken_back.bytes_to_migrate = 0;
  for (int call = 0; call < 100; ++call) model.choose(kRates, kStreaming, {&taken_back, 1});
  taken_back.bytes_to_migrate = 8e7;
  CostModel of_another_loop;
  EXPECT_EQ(calls_until(true, of_another_loop, kStreaming, {&taken_back, 1}), 4) << "its debt is repaid";
}

TEST(CostModel, NeverPaysForWhatIsCopiedOnEveryCall) {
  CostModel model;
  Workload workload = kStreaming;
  workload.bytes_copied = 8e7;
  EXPECT_EQ(calls_until(true, model, workload, {}), -1);
}

TEST(CostModel, UploadsWhatIsReusedBesideWhatIsNewEachTime) {
  CostModel model;
  std::array<Migration, 2> migrations = {{{.bytes_to_migrate = 7.9e7}}};
  int calls = 0;
  do {
    migrations[1] = {.bytes_to_migrate = 1e6};
  } while (!model.choose(kRates, kStreaming, migrations).prefers_gpu && ++calls < 100);
  EXPECT_EQ(calls, 4);
}

TEST(CostModel, StaysWithTheDataUntilItsLossesWouldHavePaidForTheFetch) {
  CostModel model;
  Migration migration = {.bytes_to_fetch = 1e6};
  // 10 us on the device, and 3 on the cores.
  const Workload small = {.points = 1e4, .operations = 8e4, .waits = true, .cores = 8};
  EXPECT_EQ(calls_until(false, model, small, {&migration, 1}), 14);
}

TEST(CostModel, BelievesObservedTimes) {
  CostModel slow_kernel;
  slow_kernel.observe_kernel(kRates, kHeavy, 2e8);
  const Estimate corrected = slow_kernel.choose(kRates, kHeavy, {});
  EXPECT_NEAR(corrected.gpu, 2e8, 2e6);
  EXPECT_FALSE(corrected.prefers_gpu);

  // The first time of each of these also compiles and allocates.
  CostModel fast_cores;
  CostModel slow_bus;
  for (const bool is_first : {true, false}) {
    fast_cores.observe_cores(kRates, kHeavy, 1e6);
    slow_bus.observe_launch(kRates, kHeavy, 2e8);
    EXPECT_EQ(fast_cores.choose(kRates, kHeavy, {}).prefers_gpu, is_first);
    EXPECT_EQ(slow_bus.choose(kRates, kHeavy, {}).prefers_gpu, is_first);
  }
}

TEST(CostModel, TriesTheDeviceAgainWhenThatCostsAHundredth) {
  CostModel model;
  model.observe_kernel(kRates, kHeavy, 2.5e8);
  EXPECT_NEAR(calls_until(true, model, kHeavy, {}), 200, 2);
}

TEST(Rates, AreReadAsWrittenAndRefusedWithTheCause) {
  const Result<Rates> rates = parse_rates("bus=25, gpu-memory = 3e3");
  ASSERT_TRUE(rates);
  EXPECT_EQ(spell(*rates), "bus=25,launch=20,gpu=2000,gpu-memory=3000,core=10,memory=20");
  for (const char* text : {"", "bus", "pci=3", "bus=1,"}) {
    EXPECT_TRUE(parse_rates(text).error().message.starts_with("expected NAME=NUMBER")) << text;
  }
  for (const char* text : {"bus=", "bus=0", "bus=-1", "bus=inf", "bus=2GB"}) {
    EXPECT_EQ(parse_rates(text).error().message, "bus must be a number above 0") << text;
  }
}

}  // namespace
}  // namespace craton::offload
