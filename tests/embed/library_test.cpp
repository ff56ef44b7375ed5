// libcratonvm.so from outside: its symbols, the Invocation API, and an installed copy.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdio>
#include <sstream>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

using Strings = std::vector<std::string>;

std::string library() { return build_path("lib/libcratonvm.so"); }

Outcome run_host(const std::string& vm, const Strings& options, const Environment& env = {}) {
  Strings args{build_path("tests/embed/jni-host"), vm, "-Djava.class.path=" + classes("embed"), "-Dgreeting=hello"};
  args.insert(args.end(), options.begin(), options.end());
  return run({.args = args, .env = env});
}

TEST(Exports, AreThePublicApiAlone) {
  const Outcome symbols = run({{"nm", "--dynamic", "--defined-only", "--demangle", "--just-symbols", library()}});
  ASSERT_TRUE(contains(symbols.out, "JNI_CreateJavaVM@@SUNWprivate_1.1")) << symbols.describe();
  const Strings allowed{"JVM_",
                        "JNI_",
                        "jio_",
                        "cratonvm::",
                        "typeinfo for cratonvm::",
                        "typeinfo name for cratonvm::",
                        "vtable for cratonvm::",
                        "SUNWprivate_",
                        "CRATONVM_"};
  std::istringstream lines(symbols.out);
  for (std::string symbol; std::getline(lines, symbol);) {
    EXPECT_TRUE(std::ranges::any_of(allowed, [&](const std::string& start) { return symbol.starts_with(start); }))
        << symbol;
    EXPECT_FALSE(contains(symbol, "craton::")) << symbol;
  }
}

constexpr std::string_view kUntilRun =
    "VMs 0\nbad version -3\ncreate 0\nVMs 1\ncreate again -5\nunattached -2\nattach 0\n";

TEST(Invocation, TakesAVmThroughItsLifeUnderRtldLocal) {
  const Outcome outcome = run_host(library(), {});
  EXPECT_EQ(outcome.out, std::string(kUntilRun) + "hello 300\ndetach 0\ndestroy 0\nVMs 0\n") << outcome.describe();
  EXPECT_EQ(outcome.err, "handlers kept\n");
}

TEST(Invocation, CallsTheExitHookAsHotSpotDoes) {
  for (const std::string& vm : {library(), java_home() + "/lib/server/libjvm.so"}) {
    if (vm != library() && !std::string_view(SANITIZERS).empty()) continue;  // HotSpot needs SIGSEGV for itself.
    const Outcome outcome = run_host(vm, {"-Dstatus=7"});
    EXPECT_EQ(outcome.out, std::string(kUntilRun) + "hello 300\nexit hook 7\n") << vm << outcome.describe();
    EXPECT_EQ(outcome.status, 7);
  }
}

TEST(Invocation, CallsTheAbortHook) {
  const Outcome outcome = run_host(library(), {"fatal"});
  EXPECT_TRUE(outcome.out.ends_with("abort hook\n")) << outcome.describe();
  EXPECT_TRUE(contains(outcome.out + outcome.err, "on purpose")) << outcome.describe();
}

TEST(Invocation, RefusesUnknownOptionsUnlessLenient) {
  EXPECT_EQ(run_host(library(), {"-Xnonsense"}).err, "hooked: Unrecognized option: -Xnonsense\n");
  EXPECT_TRUE(run_host(library(), {"lenient", "-Xnonsense"}).ok());
  EXPECT_TRUE(run_host(library(), {"lenient", "--nonsense"}).out.ends_with("create -6\n"));
  EXPECT_TRUE(run_host(library(), {"--java-home=/no/such/jdk"}).out.ends_with("create -1\n"));
}

TEST(Invocation, TakesOffloadOptions) {
  const TempDir folder;
  const Outcome outcome =
      run_host(library(), {"--gpu", "--gpu-min-work=0", "--print-gpu-decisions", "--gpu-report " + folder / "r.json"},
               {{"CRATONVM_CUDA_DRIVER", test_driver()}});
  EXPECT_TRUE(contains(outcome.out, "hello 300\n")) << outcome.describe();
  EXPECT_TRUE(
      contains(outcome.err, "hooked: INFO cratonvm_vm::runtime::offload: gpu offload: JniGuest.sum([I)I -> Eligible"))
      << outcome.describe();
  EXPECT_TRUE(contains(read_file(folder / "r.json"), "\"gpu_launches\": 1"));
}

TEST(Installation, WorksAfterBeingMoved) {
  const TempDir folder;
  const std::string prefix = folder / "moved here";
  const auto step = [](const Strings& args, const Environment& env = {}) {
    const Outcome outcome = run({.args = args, .env = env});
    EXPECT_TRUE(outcome.ok()) << args[0] << outcome.describe();
    return outcome.out;
  };
  step({CMAKE_PROGRAM, "--install", build_path(""), "--prefix", folder / "staged"});
  ASSERT_EQ(std::rename((folder / "staged").c_str(), prefix.c_str()), 0);

  const std::string flags = std::string_view(SANITIZERS).empty() ? "" : "-fsanitize=" SANITIZERS;
  step({CMAKE_PROGRAM, "-G", "Ninja", "-S", source_path("examples/embed"), "-B", folder / "build",
        "-DCMAKE_PREFIX_PATH=" + prefix, std::string("-DCMAKE_CXX_COMPILER=") + CXX_PROGRAM,
        "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror " + flags});
  step({CMAKE_PROGRAM, "--build", folder / "build"});
  const Environment simulated{{"CRATONVM_CUDA_DRIVER", prefix + "/lib/cratonvm/sim/libcuda.so.1"}};
  const std::string mixed = "start 1, middle 2\nafter the loan: java.lang.IllegalStateException\n";
  EXPECT_EQ(step({folder / "build/mixer"}, simulated), mixed + "crossfade ran on the GPU\n");
  EXPECT_EQ(step({folder / "build/mixer"}, {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}),
            mixed + "crossfade ran on the CPU\n");

  // The shell's eval undoes pkg-config's quoting.
  write_file(folder / "tiny.c",
             "int JNI_GetCreatedJavaVMs(); int main() { int n = 1; JNI_GetCreatedJavaVMs(0, 0, &n); return n; }");
  step({"sh", "-c", R"sh(cd "$1" && eval "$2 $3 -x c tiny.c $(pkg-config --cflags --libs cratonvm)" && ./a.out)sh",
        "sh", folder.path(), CXX_PROGRAM, flags},
       {{"PKG_CONFIG_PATH", prefix + "/lib/pkgconfig"}});
  EXPECT_TRUE(contains(step({prefix + "/bin/cratonvm", "--version"}), "openjdk " + std::to_string(feature_of_jdk())));
}

}  // namespace
}  // namespace craton::harness
