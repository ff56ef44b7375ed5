// The JDK's own tools attach to a VM that the test has started, and debug it.

#include "tests/agents/agent_test.hpp"

namespace craton::harness {
namespace {

class Tools : public AgentTest {
 protected:
  static Outcome run_tool(const std::string& tool_vm, Strings tool, const Strings& target) {
    tool.insert(tool.begin(), {tool_vm, "-cp", classes("agents")});
    tool.insert(tool.end(), target.begin(), target.end());
    return run({.args = tool, .timeout_seconds = 120});
  }

  Outcome attach_from(const std::string& tool_vm, const std::string& option) const {
    const std::string jar = pack("an agent.jar", "boot", "Agent-Class: swap.Waiter\nCan-Redefine-Classes: true\n");
    return run_tool(tool_vm, {"tools.Attacher", jar},
                    {launcher(), "-Xbatch", option, "-Dcolour=red", "-cp", classes("agents"), "swap.Waiter", "now"});
  }
};

TEST_P(Tools, AttachListDumpAndLoadAnAgent) {
  CRATON_USE_JDK(GetParam());
  const Outcome seen = attach_from(jdk_tool("java"), "-XX:+EnableDynamicAgentLoading");
  ASSERT_TRUE(seen.ok() && seen.err.empty()) << seen.describe();
  for (const char* text :
       {"property red\nsocket rw-------\njps swap.Waiter now\n", "\"löft\" #", "State: BLOCKED (on object monitor)",
        "\t- waiting to lock <0x", "> (a java.lang.StringBuffer)\n\t- locked <0x", "\tat swap.Calls.around(Calls.java:",
        "Locked ownable synchronizers", "which is held by \"right\"", "jcmd true\n",
        "cratonvm does not support the command JFR.start", "result 12, status 0\nfiles left false false\n"}) {
    EXPECT_TRUE(contains(seen.out, text)) << text << " is not in\n" << seen.out;
  }
  EXPECT_TRUE(contains(seen.out, GetParam() == 17 ? "dump_to_file needs JDK 21" : "dump true\n")) << seen.out;
}

TEST_P(Tools, AttachFromThisVmAndMayBeForbidden) {
  CRATON_USE_JDK(GetParam());
  const Outcome disabled = attach_from(launcher(), "-XX:+DisableAttachMechanism");
  EXPECT_TRUE(contains(disabled.out, "does not support the attach mechanism\nresult 11,")) << disabled.describe();
  const Outcome forbidden = attach_from(launcher(), "-XX:-EnableDynamicAgentLoading");
  EXPECT_TRUE(contains(forbidden.out, "forbids loading an agent") && contains(forbidden.out, "result 11,"))
      << forbidden.describe();
}

TEST_P(Tools, DebugAsOnHotSpot) {
  CRATON_USE_JDK(GetParam());
  const auto debug = [](const std::string& vm, const std::string& option) {
    return run_tool(jdk_tool("java"), {"tools.Debugger"},
                    {vm, option, "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0", "-cp",
                     classes("agents"), "debugged.Bank"});
  };
  const Outcome hotspot = debug(jdk_tool("java"), "-Xint");
  ASSERT_TRUE(hotspot.ok() && contains(hotspot.out, "status: [1]")) << hotspot.describe();
  const Outcome ours = debug(launcher(), "--gpu");
  EXPECT_EQ(ours.out, hotspot.out) << ours.describe();
  EXPECT_TRUE(contains(ours.err, "with a debugger every method is interpreted")) << ours.err;
  EXPECT_FALSE(contains(ours.err, "not supported") || contains(ours.err, "JDWP")) << ours.err;
}

INSTANTIATE_TEST_SUITE_P(Jdks, Tools, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
