// What the programs that are compared with HotSpot cannot show: how often the collector runs, and in how much memory.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "tests/harness/files.hpp"
#include "tests/harness/offloaded_run.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/program.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

Outcome run_on(Words vm, const Words& arguments) {
  vm.insert(vm.end(), arguments.begin(), arguments.end());
  return run({vm});
}

// Interpreted, because LLVM's own memory would be much of so small a heap.
Outcome interpret(const std::string& suite, const Words& arguments) {
  return run_on({launcher(), "-Xint", "-verbose:gc", "-cp", classes(suite)}, arguments);
}

Outcome run_overwriting_freed_memory(const Words& arguments, Environment env = {}) {
  Command command{{launcher(), "-cp", classes("heap-fixtures") + ":" + api_jar()}};
  command.args.insert(command.args.end(), arguments.begin(), arguments.end());
  command.env = std::move(env);
  command.env.insert({"GLIBC_TUNABLES", "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"});
  return run(command);
}

int occurrences(const std::string& text, const std::string& part) {
  int count = 0;
  for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) ++count;
  return count;
}

int collections(const Outcome& outcome, const std::string& kind = "") {
  return occurrences(outcome.out, ") Pause " + kind);
}

TEST(Verification, NamesAStoreThatMissedTheBarrier) {
  const Outcome outcome = interpret("heap-fixtures", {"-XX:+VerifyAfterGC", "MissedBarrier"});
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
  EXPECT_TRUE(contains(outcome.err,
                       "missed the write barrier: at offset 4016 of a [Ljava.lang.Object;, which refers "
                       "to a java.lang.StringBuilder"))
      << outcome.describe();
}

TEST(Marking, FindsEveryObjectWithAnyNumberOfThreads) {
  const Outcome hotspot = run({{jdk_tool("java"), "-cp", classes("heap-fixtures"), "RandomGraph", "3", "60000"}});
  ASSERT_TRUE(hotspot.ok()) << hotspot.describe();
  for (const std::string threads : {"1", "5"}) {
    const Outcome ours = interpret("heap-fixtures", {"-Xmx48m", "-XX:+VerifyAfterGC",
                                                     "-XX:ParallelGCThreads=" + threads, "RandomGraph", "3", "60000"});
    EXPECT_TRUE(ours.ok() && contains(ours.out, hotspot.out)) << ours.describe();
    EXPECT_GT(collections(ours, "Young"), 10);
    EXPECT_GT(collections(ours, "Remark"), 1);
  }
}

TEST(Marking, OfALargeHeapIsConcurrent) {
  const Words program = {"-Xmx300m", "-verbose:gc", "-cp", classes("heap-fixtures"), "OldGraph", "100", "1500000"};
  const Outcome hotspot = run_on({jdk_tool("java"), "-XX:+UseSerialGC"}, program);
  const Outcome ours = run_on({launcher()}, program);
  const size_t sum = hotspot.out.find("sum ");
  ASSERT_TRUE(ours.ok() && sum != std::string::npos) << ours.describe();
  EXPECT_TRUE(contains(ours.out, hotspot.out.substr(sum, hotspot.out.find('\n', sum) - sum)));
  EXPECT_EQ(ours.err, "old garbage has gone: true\n");
  EXPECT_GT(collections(ours, "Remark"), 0);
}

TEST(Holes, ThatAreOfNoUseDoNotCountAgainstTheLimit) {
  const Words patterns[] = {
      {"4", "40", "400", "4000", "14000000"},          {"8", "24", "500", "5000", "50000", "500000"},
      {"30", "40", "2000", "17000", "1100000"},        {"3", "2500", "11000", "40000", "8000000"},
      {"16", "100", "11000", "100", "300000", "2200"},
  };
  for (const Words& pattern : patterns) {
    Words program = {"-Xmx64m", "-cp", classes("heap-fixtures"), "ScatteredSurvivors"};
    program.insert(program.end(), pattern.begin(), pattern.end());
    const Outcome outcome = run_on({launcher(), "-verbose:gc"}, program);
    EXPECT_TRUE(contains(outcome.out, "all batches fitted\n")) << outcome.describe();
    EXPECT_TRUE(contains(outcome.out, "exhausted near the limit: true\n")) << outcome.describe();
    EXPECT_LT(collections(outcome, "Full"), 50) << outcome.describe();
  }
}

TEST(Holes, ServeLargerObjectsThanDiedThere) {
  const Outcome outcome = interpret("heaps", {"-Xmx256m", "KeepFew"});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_LE(outcome.peak_resident_bytes, (size_t{256} << 20) / 5 * 6);
}

// The records of so many more take 64 MB, and their tombstones 11.
TEST(DeadClasses, GiveBackTheirRecords) {
  for (const Words& options : {Words{"-Xmx16m"}, Words{"-Xmx16m", "--gpu"}}) {
    const auto peak_with = [&](const std::string& plugins) {
      Words arguments = options;
      arguments.insert(arguments.end(), {"LoaderChurn", plugins, "10"});
      const Outcome outcome = interpret("heaps", arguments);
      EXPECT_TRUE(outcome.ok()) << outcome.describe();
      return outcome.peak_resident_bytes;
    };
    EXPECT_LT(peak_with("24000"), peak_with("8000") + (size_t{6} << 20)) << options.back();
  }
}

TEST(DeadClasses, IncludeTheLambdaFormsOfDroppedHandles) {
  const Outcome outcome = run_overwriting_freed_memory({"-Xmx16m", "HandleChurn", "3000"});
  EXPECT_EQ(outcome.out, "3000 right, most unloaded: true\n") << outcome.describe();
}

TEST(DeadClasses, GiveBackTheirSitesAndKernels) {
  const Outcome hotspot = run({{jdk_tool("java"), "-cp", classes("heap-fixtures"), "KernelChurn", "40"}});
  struct Case {
    Words arguments;
    std::string failure;
  };
  const Words transparent = {"--gpu", "--gpu-min-work", "0", "--gpu-resident-min", "1k", "KernelChurn", "40"};
  const Case cases[] = {
      {transparent, ""}, {transparent, "cuLaunchKernel:60:719"}, {{"KernelChurn$Submitted", "40"}, ""}};
  for (const auto& [arguments, failure] : cases) {
    const TempDir folder;
    Environment env = driver_environment(simulator(), folder / "counts");
    env.insert_or_assign("CUDA_SIM_PTXAS", "off");
    env.insert({"CRATONVM_LOG", "gpu.offload=debug"});
    if (!failure.empty()) env.insert({"CUDA_SIM_FAIL", failure});
    const Outcome ours = run_overwriting_freed_memory(arguments, env);
    EXPECT_EQ(ours.out, hotspot.out) << ours.describe();
    EXPECT_GT(occurrences(ours.err, "dead classes give back the sites"), 8) << ours.describe();
    EXPECT_EQ(contains(ours.err, "WARN"), !failure.empty());
    const SimulatorCounts counts = SimulatorCounts::read(folder / "counts");
    EXPECT_GT(counts.launches, 30U);
    EXPECT_EQ(counts.violations, 0U);
  }
}

TEST(DeadClasses, AreOfNoConcernToTheCompilerOrToStackTraces) {
  const Outcome outcome = run_overwriting_freed_memory({"-Xmx16m", "PluginChurn", "1500"});
  EXPECT_EQ(outcome.out, "1500 right, most unloaded: true\n") << outcome.describe();
}

TEST(Collections, AreFewForAThousandQuietThreads) {
  const Outcome outcome = interpret("heaps", {"Connections", "1000"});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_LT(collections(outcome), 25);
}

TEST(Collections, AreMostlyYoungWhileASoftCacheOverflows) {
  const Outcome outcome = interpret("heaps", {"-Xmx32m", "SoftCache", "20000", "40"});
  ASSERT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_LT(collections(outcome, "Full"), 25);
  EXPECT_GT(collections(outcome, "Young"), 4 * collections(outcome, "Full"));
}

}  // namespace
}  // namespace craton::harness
