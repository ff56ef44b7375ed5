// Java agents transform classes as they are loaded, as on HotSpot.

#include "tests/harness/files.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

using Strings = std::vector<std::string>;

class Agents : public testing::TestWithParam<int> {
 protected:
  std::string pack(const std::string& name, const std::string& entry, const std::string& manifest) const {
    write_file(folder_ / "manifest", manifest);
    const Outcome packed = run({{jdk_tool("jar"), "-J-XX:TieredStopAtLevel=1", "--create", "--file", folder_ / name,
                                 "--manifest", folder_ / "manifest", "-C", classes("launcher"), entry}});
    EXPECT_TRUE(packed.ok()) << packed.describe();
    return folder_ / name;
  }

  static Outcome run_on(const std::string& vm, Strings args) {
    args.insert(args.begin(), vm);
    return run({args});
  }

  static std::string compare(const Strings& args) {
    const Outcome ours = run_on(launcher(), args);
    EXPECT_TRUE(ours.ok() && ours.err.empty()) << ours.describe();
    EXPECT_EQ(ours.out, run_on(jdk_tool("java"), args).out);
    return ours.out;
  }

 private:
  TempDir folder_;
};

TEST_P(Agents, TransformClassesOneAfterAnother) {
  CRATON_USE_JDK(GetParam());
  const std::string option = "-javaagent:" + pack("an agent.jar", "agent", "Premain-Class: agent.Rewriter\n");
  const std::string for_boot = pack("boot.jar", "Probe.class", "");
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

TEST_P(Agents, AreToldThatTheyCannotRetransform) {
  CRATON_USE_JDK(GetParam());
  const std::string jar =
      pack("agent.jar", "agent",
           "Premain-Class: agent.Rewriter\nCan-Redefine-Classes: true\nCan-Retransform-Classes: true\n");
  const Outcome ours = run_on(launcher(), {"-javaagent:" + jar + "=plain:first", "agent.Subject"});
  EXPECT_TRUE(ours.ok() && ours.err.empty() && contains(ours.out, "retransformClasses is not supported"))
      << ours.describe();
}

INSTANTIATE_TEST_SUITE_P(Jdks, Agents, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
