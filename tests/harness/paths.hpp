#pragma once

#include <optional>
#include <string>
#include <string_view>

// Where tests find things. Four roots are fixed when the build is configured. The environment variables
// CRATONVM_TEST_{BUILD_DIR,SOURCE_DIR,JAVA_HOME,CUDA_HOME} replace them, which is how the GPU bundle relocates.
namespace craton::harness {

std::string build_path(std::string_view relative);
std::string source_path(std::string_view relative);
// The JDK of the build, unless the test has chosen another with CRATON_USE_JDK.
std::string java_home();

inline std::string launcher() { return build_path("bin/cratonvm"); }
inline std::string simulator() { return build_path("lib/cratonvm/sim/libcuda.so.1"); }
inline std::string api_jar() { return build_path("share/java/craton-gpu-annotations.jar"); }

// The class path of what craton_add_java(NAME ...) compiled.
inline std::string classes(std::string_view name) { return build_path("classes/").append(name); }

// "java" (HotSpot), "javac", "jar" and so on.
inline std::string jdk_tool(std::string_view name) { return (java_home() + "/bin/").append(name); }

// The 17 of "17.0.2", for the JDK at `home`. Zero if there is none.
int feature_of_jdk(const std::string& home = java_home());

// The home of a JDK 17, 21 or 25, if installed.
std::optional<std::string> installed_jdk(int feature);

// Whether a missing JDK is a failure and not a reason to skip: CRATONVM_REQUIRE_JDKS=1.
bool jdks_required();

// "ptxas" or "nvcc", if installed.
std::optional<std::string> toolkit_tool(std::string_view name);

// The toolkit's libcuda.so for linking against, if installed.
std::optional<std::string> toolkit_stub();

// Whether a missing toolkit is a failure and not a reason to skip: CRATONVM_REQUIRE_TOOLKIT=1.
bool toolkit_required();

// The driver for tests that hold on any device: CRATONVM_TEST_DRIVER, else the simulator.
std::string test_driver();

}  // namespace craton::harness
