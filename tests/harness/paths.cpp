#include "tests/harness/paths.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace craton::harness {
namespace {

std::string setting(const char* variable, const std::string& otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? value : otherwise;
}

std::optional<std::string> in_toolkit(std::string_view folder, std::string_view name, int permission) {
  const std::string home = setting("CRATONVM_TEST_CUDA_HOME", CRATONVM_TEST_CUDA_HOME);
  std::string path = fmt::format("{}/{}/{}", home, folder, name);
  if (home.empty() || access(path.c_str(), permission) != 0) return std::nullopt;
  return path;
}

}  // namespace

std::string build_path(std::string_view relative) {
  return fmt::format("{}/{}", setting("CRATONVM_TEST_BUILD_DIR", CRATONVM_TEST_BUILD_DIR), relative);
}

std::string source_path(std::string_view relative) {
  return fmt::format("{}/{}", setting("CRATONVM_TEST_SOURCE_DIR", CRATONVM_TEST_SOURCE_DIR), relative);
}

std::string java_home() { return setting("CRATONVM_TEST_JAVA_HOME", CRATONVM_TEST_JAVA_HOME); }

int feature_of_jdk(const std::string& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::ifstream release(home + "/release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return std::stoi(line.substr(kKey.size()));
  }
  return 0;
}

std::optional<std::string> installed_jdk(int feature) {
  std::istringstream homes(CRATONVM_TEST_JDKS);
  for (std::string home; std::getline(homes, home, ':');) {
    if (feature_of_jdk(home) == feature) return home;
  }
  // A GPU bundle has none of those.
  return feature_of_jdk(java_home()) == feature ? std::optional(java_home()) : std::nullopt;
}

bool jdks_required() { return setting("CRATONVM_REQUIRE_JDKS", "") == "1"; }

std::optional<std::string> toolkit_tool(std::string_view name) { return in_toolkit("bin", name, X_OK); }

std::optional<std::string> toolkit_stub() {
  for (const std::string_view folder : {"lib", "lib64", "lib/x86_64-linux-gnu"}) {
    if (std::optional<std::string> path = in_toolkit(folder, "stubs/libcuda.so", R_OK)) return path;
  }
  return std::nullopt;
}

bool toolkit_required() { return setting("CRATONVM_REQUIRE_TOOLKIT", "") == "1"; }

std::string test_driver() { return setting("CRATONVM_TEST_DRIVER", simulator()); }

}  // namespace craton::harness
