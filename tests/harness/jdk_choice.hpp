#pragma once

#include <cstdlib>

#include "tests/harness/paths.hpp"

namespace craton::harness {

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
