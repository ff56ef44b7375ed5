#include "vm/heap/sizing.hpp"

#include <gtest/gtest.h>

namespace craton::vm {
namespace {

using namespace std::chrono_literals;
using enum Sizing::Need;

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr size_t kLimit = 3000 * kMegabyte;

// Returns the young budget in megabytes.
size_t collect_young(Sizing& sizing, int times, std::chrono::nanoseconds pause, std::chrono::nanoseconds period) {
  for (int i = 0; i < times; ++i) sizing.learn({false, pause, period, sizing.young_budget(), kMegabyte, kLimit});
  return sizing.young_budget() / kMegabyte;
}

Sizing::Need need_after(Sizing& sizing, bool is_full, size_t live_megabytes, size_t room_megabytes,
                        size_t wasted_megabytes = 0) {
  sizing.learn({is_full, 1ms, 1s, kMegabyte, live_megabytes * kMegabyte, room_megabytes * kMegabyte,
                wasted_megabytes * kMegabyte});
  return sizing.need();
}

TEST(Sizing, TheYoungBudgetFollowsTheCostOfCollecting) {
  Sizing sizing(0, kLimit, 2);
  EXPECT_EQ(collect_young(sizing, 5, 1ms, 100ms), 8U);
  EXPECT_EQ(collect_young(sizing, 2, 1ms, 10ms), 32U);
  EXPECT_EQ(collect_young(sizing, 9, 1ms, 10ms), 128U);
  EXPECT_EQ(collect_young(sizing, 20, 1ms, 1s), 8U);
}

TEST(Sizing, LongPausesShrinkTheYoungBudgetWhateverTheyCost) {
  Sizing sizing(0, kLimit, 2);
  ASSERT_EQ(collect_young(sizing, 3, 1ms, 10ms), 64U);
  EXPECT_EQ(collect_young(sizing, 3, 30ms, 60ms), 64U);
  EXPECT_EQ(collect_young(sizing, 1, 80ms, 160ms), 32U);
}

TEST(Sizing, AnInitialHeapIsUsed) {
  Sizing sizing(900 * kMegabyte, kLimit, 2);
  EXPECT_EQ(collect_young(sizing, 3, 1ms, 10s), 300U);
  EXPECT_EQ(need_after(sizing, false, 700, 2300), None);
}

TEST(Sizing, MarkingStartsWhenTheOldObjectsHaveDoubledAndIsCutShortIfTheyGoOnGrowing) {
  Sizing sizing(0, kLimit, 2);
  EXPECT_EQ(need_after(sizing, true, 400, 2600), None);
  EXPECT_EQ(need_after(sizing, false, 790, 2210), None);
  EXPECT_EQ(need_after(sizing, false, 810, 2190), ConcurrentMarking);
  EXPECT_EQ(need_after(sizing, false, 1100, 1900), ConcurrentMarking);
  EXPECT_EQ(need_after(sizing, false, 1700, 1300), FullCollection);
  EXPECT_EQ(need_after(sizing, true, 400, 2600), None);
}

TEST(Sizing, MarkingStartsWhileThereIsRoomAndEndsBeforeThatRunsOut) {
  Sizing sizing(0, kLimit, 2);
  EXPECT_EQ(need_after(sizing, true, 2600, 400), None);
  EXPECT_EQ(need_after(sizing, false, 2650, 350), None);
  EXPECT_EQ(need_after(sizing, false, 2750, 250), ConcurrentMarking);
  EXPECT_EQ(need_after(sizing, false, 2950, 50), FullCollection);
}

TEST(Sizing, ASmallHeapIsMarkedInOnePauseAlsoForWhatItsSurvivorsWaste) {
  Sizing sizing(0, kLimit, 2);
  EXPECT_EQ(need_after(sizing, true, 20, 2980), None);
  EXPECT_EQ(need_after(sizing, false, 60, 2940), FullCollection);
  EXPECT_EQ(need_after(sizing, true, 20, 2970, 10), None);
  EXPECT_EQ(need_after(sizing, false, 25, 2920, 55), None);
  EXPECT_EQ(need_after(sizing, false, 30, 2880, 90), FullCollection);
}

TEST(Sizing, ArraysOfPrimitivesAreMarkedInOnePauseHoweverLarge) {
  Sizing sizing(0, kLimit, 2);
  EXPECT_EQ(need_after(sizing, true, 400, 2600), None);
  sizing.learn({false, 1ms, 1s, kMegabyte, 810 * kMegabyte, 2190 * kMegabyte, 0, 800 * kMegabyte});
  EXPECT_EQ(sizing.need(), FullCollection);
}

TEST(Sizing, OldGarbageIsFoundEvenIfNothingSurvives) {
  Sizing sizing(0, kLimit, 2);
  collect_young(sizing, 200, 1ms, 100ms);
  EXPECT_EQ(sizing.need(), None);
  collect_young(sizing, 100, 1ms, 100ms);
  EXPECT_EQ(sizing.need(), FullCollection);
}

}  // namespace
}  // namespace craton::vm
