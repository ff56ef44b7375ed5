// Java agents transform, redefine and retransform classes, as on HotSpot.

#include <nlohmann/json.hpp>

#include "tests/agents/agent_test.hpp"
#include "tests/harness/compiler_log.hpp"

namespace craton::harness {
namespace {

class Agents : public AgentTest {
 protected:
  static std::string compare(const Strings& args) {
    const Outcome ours = run_on(launcher(), args);
    EXPECT_TRUE(ours.ok() && ours.err.empty()) << ours.describe();
    EXPECT_EQ(ours.out, run_on(jdk_tool("java"), args).out);
    return ours.out;
  }

  std::string swapper() const {
    return "-javaagent:" +
           pack("swap.jar", "swap",
                "Premain-Class: swap.Swapper\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n"
                "Can-Set-Native-Method-Prefix: true\n");
  }
};

TEST_P(Agents, TransformClassesOneAfterAnother) {
  CRATON_USE_JDK(GetParam());
  const std::string option = "-javaagent:" + pack("an agent.jar", "agent", "Premain-Class: agent.Rewriter\n");
  const std::string for_boot = pack("boot.jar", "boot", "");
  const std::string out =
      compare({"-Xshare:off", option + "=plain:first", option + "=first:later", "agent.Subject", for_boot});
  EXPECT_TRUE(contains(out, "transform java/util/zip/Adler32 java.base false false")) << out;
}

TEST_P(Agents, StartFromAnExecutableJar) {
  CRATON_USE_JDK(GetParam());
  const std::string jar =
      pack("main.jar", "agent", "Main-Class: agent.Subject\nLauncher-Agent-Class: agent.Rewriter\n");
  EXPECT_TRUE(contains(compare({"-jar", jar}), "premain plain:boxed"));
}

TEST_P(Agents, RedefineClassesUnderCompiledCode) {
  CRATON_USE_JDK(GetParam());
  const std::string agent = swapper();
  const std::string out = compare({"-Xint", agent, "swap.Calls"});
  EXPECT_TRUE(contains(out, "inlined: [12]\nanother thread's: [21]\n")) << out;
  for (const char* tier : {"--jit-tier=fast", "--jit-tier=llvm"}) {
    const Outcome ours = run_on(launcher(), {"-Xbatch", "-verbose:jit", tier, agent, "swap.Calls"});
    EXPECT_EQ(ours.out, out) << ours.describe();
    EXPECT_TRUE(contains(ours.err, "invalidated swap.Calls.around")) << tier;
    expect_no_compiler_error(ours.err);
  }
}

TEST_P(Agents, RedefineClassesUnderKernels) {
  CRATON_USE_JDK(GetParam());
  const std::string agent = swapper();
  const std::string expected = run_on(jdk_tool("java"), {agent, "swap.Kernels"}).out;
  for (const bool has_device : {false, true}) {
    const Outcome ours =
        run({{launcher(), "--gpu", "--gpu-min-work=0", "--gpu-report", folder_ / "report.json", agent, "swap.Kernels"},
             {{"CRATONVM_CUDA_DRIVER", has_device ? test_driver() : "no-such-driver.so"}}});
    ASSERT_TRUE(ours.ok()) << ours.describe();
    EXPECT_EQ(ours.out, expected);
    std::map<std::string, int> runs;
    const nlohmann::json report = nlohmann::json::parse(read_file(folder_ / "report.json"));
    for (const nlohmann::json& method : report["methods"])
      runs[method["name"]] += method[has_device ? "gpu_launches" : "cpu_parallel_runs"].get<int>();
    for (const char* name : {"apply", "fill", "stream"}) EXPECT_GE(runs[name], 4) << name << report;
  }
}

TEST(NativeAgents, AreRefusedWhatTheyAskInVainByName) {
  const Outcome ours = run({{launcher(), "-agentpath:" CRATON_GREEDY_AGENT "=some options", "-version"}});
  EXPECT_TRUE(ours.ok()) << ours.describe();
  EXPECT_EQ(ours.out, "some options: 98 98 98 JVMTI_ERROR_NOT_AVAILABLE\nunloaded\n");
  for (const char* name : {"can_pop_frame", "JVMTI_EVENT_COMPILED_METHOD_LOAD", "FollowReferences"})
    EXPECT_TRUE(contains(ours.err, std::string("JVMTI's ") + name + " is not supported")) << ours.err;
}

INSTANTIATE_TEST_SUITE_P(Jdks, Agents, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
