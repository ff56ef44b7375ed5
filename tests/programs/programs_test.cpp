// Runs every one-file Java program on cratonvm and compares what it prints with HotSpot. The tests are named
// SUITE.Program_MODE, and are found from the source folders, so a new program needs no line here.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "tests/harness/compiler_log.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/offloaded_run.hpp"
#include "tests/harness/toolkit.hpp"

namespace craton::harness {
namespace {

constexpr const char* kVerifyHeap = "-XX:+VerifyAfterGC";

struct Case {
  Program program;
  Words arguments;
};

void expect_same_as_hotspot(const Case& test, const Outcome& ours) {
  // By default HotSpot drops the message of a hot throw, from a moment that depends on its compiler's thread.
  const Words peer = {jdk_tool("java"), "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow"};
  Outcome hotspot = run(test.program.command(peer, test.arguments));
  const Words header = test.program.words("status");
  const int status = header.empty() ? 0 : std::stoi(header[0]);
  ASSERT_EQ(hotspot.status, status) << "on HotSpot itself: " << hotspot.describe();
  ASSERT_NE(hotspot.out, "") << "a program that prints nothing proves nothing";
  ASSERT_EQ(ours.status, status) << ours.describe();
  EXPECT_EQ(ours.out, hotspot.out);
}

void expect_logs(const Program& program, const std::string& err) {
  for (const std::string& text : program.header("logs")) {
    EXPECT_NE(err.find(text), std::string::npos) << "stderr lacks \"" << text << "\":\n" << err;
  }
}

void expect_placement(const Program& program, const std::map<std::string, uint64_t>& runs, const std::string& err) {
  for (const std::string& method : program.words("offloads")) {
    EXPECT_TRUE(runs.contains(method)) << method << " never ran in parallel:\n" << err;
  }
  for (const std::string& method : program.words("stays")) {
    EXPECT_FALSE(runs.contains(method)) << method << " ran in parallel";
  }
}

void expect_modules_assemble(const OffloadedRun& ours) {
  EXPECT_TRUE(ours.total_launches == 0 || !ours.modules.empty()) << "kernels ran, but no PTX was dumped";
  // All else has been checked by now, so the want of ptxas is no reason to report the test as skipped.
  if (!toolkit_tool("ptxas") && !toolkit_required()) return;
  CRATON_REQUIRE_TOOL("ptxas");
  for (const std::string& ptx : ours.modules) {
    Outcome ptxas = assemble(ptx, "sm_90");
    EXPECT_TRUE(ptxas.ok()) << ptxas.describe() << ptx;
  }
}

void check_interpreted(const Case& test) {
  expect_same_as_hotspot(test, run(test.program.command({launcher(), "-Xint"}, test.arguments)));
}

// The interpreter prints the same, so the log must show code, and no method that a compiler refused.
void check_with_compiler(const Case& test, Words vm, const Words& compiled) {
  vm.insert(vm.begin(), {launcher(), "-verbose:jit"});
  const Outcome ours = run(test.program.command(std::move(vm), test.arguments));
  ASSERT_NO_FATAL_FAILURE(expect_same_as_hotspot(test, ours));
  for (const std::string& method : compiled) {
    EXPECT_NE(ours.err.find("compiled " + method), std::string::npos) << method << " was never compiled";
  }
  expect_no_compiler_error(ours.err);
}

void check_compiled(const Case& test) {
  check_with_compiler(test, {"-Xbatch", "--jit-tier=llvm"}, test.program.words("compiles"));
}

void check_tiered(const Case& test) { check_with_compiler(test, {"-Xbatch"}, {}); }

void check_stressed(const Case& test) {
  check_with_compiler(test, {"-Xcomp", "--jit-tier=llvm", "--jit-stress-deopt", kVerifyHeap}, {"java.lang."});
}

void check_fast(const Case& test) {
  check_with_compiler(test, {"-Xcomp", "--jit-tier=fast", kVerifyHeap}, {"java.lang."});
  check_with_compiler(test, {"-Xcomp", "--jit-tier=fast", "--jit-stress-deopt"}, {"java.lang."});
}

void check_verified(const Case& test) { check_with_compiler(test, {kVerifyHeap}, {}); }

void check_on_cores(const Case& test) {
  OffloadedRun ours = run_offloaded(test.program, test.arguments, "no-such-driver.so");
  ASSERT_NO_FATAL_FAILURE(expect_same_as_hotspot(test, ours.outcome));
  expect_logs(test.program, ours.outcome.err);
  expect_placement(test.program, ours.runs_on_cores, ours.outcome.err);
  EXPECT_EQ(ours.total_launches, 0U);
}

void expect_clean_launches(const Case& test, const OffloadedRun& ours) {
  ASSERT_NO_FATAL_FAILURE(expect_same_as_hotspot(test, ours.outcome));
  expect_logs(test.program, ours.outcome.err);
  expect_placement(test.program, ours.launches, ours.outcome.err);
  // After a driver error the CPU does the work, so the output alone would not show one.
  EXPECT_EQ(ours.outcome.err.find("CUDA_ERROR"), std::string::npos) << ours.outcome.err;
  if (test_driver() == simulator()) {
    EXPECT_EQ(ours.simulated.violations, 0U) << ours.outcome.err;
    EXPECT_GE(ours.simulated.launches, ours.total_launches);
  }
}

void check_on_device(const Case& test) {
  const OffloadedRun ours = run_offloaded(test.program, test.arguments, test_driver());
  ASSERT_NO_FATAL_FAILURE(expect_clean_launches(test, ours));
  expect_modules_assemble(ours);
}

// Strings are arrays too, and each resident one takes two pages of the heap.
void check_resident(const Case& test) {
  const Words options = {kVerifyHeap, "--gpu-resident-min", test.program.header("options").empty() ? "1" : "256"};
  expect_clean_launches(
      test, run_offloaded(test.program, test.arguments, test_driver(), Command{}.timeout_seconds, 0, options));
}

TEST(Footprint, HelloWorldStaysUnder80Megabytes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's shadow memory would be counted";
#endif
  Outcome hello = run({{launcher(), "-cp", classes("startup"), "HelloWorld"}});
  ASSERT_TRUE(hello.ok()) << hello.describe();
  EXPECT_LT(hello.peak_resident_bytes, 80'000'000U);
}

// The program holds itself to 1.5 times -Xmx. Interpreted, because LLVM's own memory would be much of so small a heap.
TEST(Footprint, ChurnStaysFlatAndNearTheHeapLimit) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's shadow memory would be counted";
#endif
  Outcome churn = run({{launcher(), "-Xint", "-Xmx128m", "-cp", classes("churn"), "Churn"}});
  ASSERT_TRUE(churn.ok()) << churn.describe();
  EXPECT_LE(churn.peak_resident_bytes, size_t{192} << 20);
}

class ProgramTest : public testing::Test {
 public:
  explicit ProgramTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

void add_test(const Case& test, const std::string& mode, const std::function<void(const Case&)>& check) {
  std::string name = test.program.name() + "_" + mode;
  // CTest picks a test with a filter, where a hyphen starts the patterns to leave out, and would then run none.
  std::string suite = test.program.suite_name();
  std::ranges::replace(suite, '-', '_');
  testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                        [=] { return new ProgramTest([=] { check(test); }); });
}

void check_on_jdk(const Case& test, int feature) {
  CRATON_USE_JDK(feature);
  if (test.program.header("needs").empty()) return check_with_compiler(test, {}, {});
  expect_clean_launches(test, run_offloaded(test.program, test.arguments, test_driver()));
}

// The header `until` names the last JDK that has what the program uses.
bool runs_on(const Program& program, int feature) {
  const Words last = program.words("until");
  return last.empty() || feature <= std::stoi(last[0]);
}

void add_tests_on_jdks(const Case& test, const std::function<bool(int)>& is_wanted) {
  for (const int feature : kJdkFeatures) {
    if (!is_wanted(feature) || !runs_on(test.program, feature)) continue;
    add_test(test, "jdk" + std::to_string(feature), [=](const Case& each) { check_on_jdk(each, feature); });
  }
}

// For a suite that is written in a later Java than 17.
void add_suite_since(int first_feature) {
  for (const Program& program : Program::suite("test_classes/java" + std::to_string(first_feature))) {
    add_tests_on_jdks({program, {}}, [=](int feature) { return feature >= first_feature; });
    const auto add_on_first = [&](const std::string& mode, void (*check)(const Case&)) {
      add_test({program, {}}, mode, [=](const Case& test) {
        CRATON_USE_JDK(first_feature);
        check(test);
      });
    };
    if (!program.header("compiles").empty()) add_on_first("compiled", check_compiled);
    if (program.header("needs").empty()) continue;
    add_on_first("cores", check_on_cores);
    add_on_first("resident", check_resident);
  }
}

// Beside these, a program's `needs` header gives it tests of offload.
enum Modes : uint8_t { Interpreted = 0, Compiled = 1, Stressed = 2, Resident = 4, OtherJdks = 8, Verified = 16 };

void add_suite(std::string_view folder, int modes = Interpreted, const Words& arguments = {}) {
  const int own_feature = feature_of_jdk();
  for (const Program& program : Program::suite(folder)) {
    Case test{program, arguments};
    if ((modes & OtherJdks) != 0) add_tests_on_jdks(test, [=](int feature) { return feature != own_feature; });
    if (!runs_on(program, own_feature)) continue;
    add_test(test, "interp", check_interpreted);
    add_test(test, "fast", check_fast);
    if ((modes & Compiled) != 0) add_test(test, "compiled", check_compiled);
    if ((modes & Compiled) != 0 && (modes & Stressed) != 0) add_test(test, "tiered", check_tiered);
    if ((modes & Stressed) != 0) add_test(test, "stressed", check_stressed);
    if ((modes & Verified) != 0) add_test(test, "verified", check_verified);
    if (program.header("needs").empty()) continue;
    add_test(test, "cores", check_on_cores);
    add_test(test, "device", check_on_device);
    if ((modes & Resident) != 0) add_test(test, "resident", check_resident);
  }
}

void add_suites() {
  for (const char* folder : {"test_classes/annotations", "test_classes/natural", "examples/life", "examples/poisson",
                             "examples/spark/pricing", "bench/startup"}) {
    add_suite(folder);
  }
  add_suite("test_classes/streams", OtherJdks);
  add_suite("test_classes/idioms", OtherJdks);
  add_suite("test_classes/hazards", Resident | OtherJdks);
  add_suite("test_classes/programs", Stressed | Verified | Resident | OtherJdks);
  add_suite_since(21);
  add_suite_since(25);
  add_suite("test_classes/compiled", Compiled | Stressed);
  add_suite("test_classes/libraries", Compiled);
  for (const char* folder : {"bench/workloads", "bench/benchmarks", "bench/unseen", "examples/decoder"})
    add_suite(folder, Compiled, {"tiny", "2"});
  add_suite("test_classes/numerics", Compiled, {"tiny", "1"});
  for (const char* folder : {"bench/numeric-libraries", "bench/unseen-numerics", "bench/vendor"})
    add_suite(folder, Interpreted, {"tiny", "1"});
  for (const Program& program : Program::suite("bench/applications"))
    add_test({program, {"tiny", "2"}}, "tiered", [](const Case& test) { check_with_compiler(test, {}, {"java."}); });
}

}  // namespace
}  // namespace craton::harness

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  craton::harness::add_suites();
  return RUN_ALL_TESTS();
}
