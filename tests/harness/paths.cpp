#include "tests/harness/paths.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace craton::harness {
namespace {

std::string setting(const char* variable, const std::string& otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

}  // namespace

std::string build_path(std::string_view relative) {
  return fmt::format("{}/{}", setting("CRATONVM_TEST_BUILD_DIR", CRATONVM_TEST_BUILD_DIR), relative);
}

std::string source_path(std::string_view relative) {
  return fmt::format("{}/{}", setting("CRATONVM_TEST_SOURCE_DIR", CRATONVM_TEST_SOURCE_DIR), relative);
}

std::string java_home() { return setting("CRATONVM_TEST_JAVA_HOME", CRATONVM_TEST_JAVA_HOME); }

std::optional<std::string> toolkit_tool(std::string_view name) {
  std::string home = setting("CRATONVM_TEST_CUDA_HOME", CRATONVM_TEST_CUDA_HOME);
  std::string path = fmt::format("{}/bin/{}", home, name);
  if (home.empty() || access(path.c_str(), X_OK) != 0) return std::nullopt;
  return path;
}

bool toolkit_required() { return setting("CRATONVM_REQUIRE_TOOLKIT", "") == "1"; }

std::string test_driver() { return setting("CRATONVM_TEST_DRIVER", simulator()); }

}  // namespace craton::harness
