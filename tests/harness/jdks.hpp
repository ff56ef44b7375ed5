#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>

#include "tests/harness/paths.hpp"

namespace craton::harness {

inline constexpr std::array kJdkFeatures{17, 21, 25};

// While it lives, java_home() is `home`, for cratonvm and HotSpot alike.
class JdkChoice {
 public:
  explicit JdkChoice(const std::string& home) { choose(home); }
  JdkChoice(const JdkChoice&) = delete;
  JdkChoice& operator=(const JdkChoice&) = delete;
  ~JdkChoice() { choose(former_); }

 private:
  static void choose(const std::string& home) { setenv("CRATONVM_TEST_JAVA_HOME", home.c_str(), 1); }

  std::string former_ = java_home();
};

}  // namespace craton::harness

// The rest of the test runs on that JDK. Without one it ends: as skipped, or as failed under CRATONVM_REQUIRE_JDKS=1.
#define CRATON_USE_JDK(feature)                                                                      \
  const std::optional<std::string> chosen_home = ::craton::harness::installed_jdk(feature);          \
  if (!chosen_home && ::craton::harness::jdks_required()) GTEST_FAIL() << "needs JDK " << (feature); \
  if (!chosen_home) GTEST_SKIP() << "needs JDK " << (feature);                                       \
  const ::craton::harness::JdkChoice jdk_choice(*chosen_home)
