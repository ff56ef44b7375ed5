#pragma once

#include <gtest/gtest.h>

#include <array>

#include "tests/harness/jdk_choice.hpp"

namespace craton::harness {

inline constexpr std::array kJdkFeatures{17, 21, 25};

}  // namespace craton::harness

// The rest of the test runs on that JDK. Without one it ends: as skipped, or as failed under CRATONVM_REQUIRE_JDKS=1.
#define CRATON_USE_JDK(feature)                                                                      \
  const std::optional<std::string> chosen_home = ::craton::harness::installed_jdk(feature);          \
  if (!chosen_home && ::craton::harness::jdks_required()) GTEST_FAIL() << "needs JDK " << (feature); \
  if (!chosen_home) GTEST_SKIP() << "needs JDK " << (feature);                                       \
  const ::craton::harness::JdkChoice jdk_choice(*chosen_home)
