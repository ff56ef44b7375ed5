// As in the packages, and in a project that includes this one.
#undef CRATON_ASSERTIONS

#include <gtest/gtest.h>

#include "support/assert.hpp"

namespace {

TEST(Assertion, IsNotEvaluatedInOtherBuilds) {
  int checks = 0;
  const auto count = [&] { return ++checks; };
  CRATON_ASSERT(count() == 0, "it would fail");
  EXPECT_EQ(checks, 0);
}

}  // namespace
