#include "support/assert.hpp"

#include <gtest/gtest.h>

namespace {

#ifdef CRATON_ASSERTIONS
TEST(Assertion, EndsATestBuildWithItsReason) {
  int checks = 0;
  const auto count = [&] { return ++checks; };
  CRATON_ASSERT(count() == 1, "it holds");
  EXPECT_EQ(checks, 1);
  EXPECT_DEATH(CRATON_ASSERT(checks == 0, "nothing is counted"),
               "assert_test.cpp:[0-9]+: assertion failed: nothing is counted \\(checks == 0\\)");
}
#endif

}  // namespace
