#pragma once

#include "tests/harness/files.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {

using Strings = std::vector<std::string>;

// Its parameter is a JDK's feature number.
class AgentTest : public testing::TestWithParam<int> {
 protected:
  std::string pack(const std::string& name, const std::string& entry, const std::string& manifest) const {
    write_file(folder_ / "manifest", manifest);
    const Outcome packed = run({{jdk_tool("jar"), "-J-XX:TieredStopAtLevel=1", "--create", "--file", folder_ / name,
                                 "--manifest", folder_ / "manifest", "-C", classes("agents"), entry}});
    EXPECT_TRUE(packed.ok()) << packed.describe();
    return folder_ / name;
  }

  static Outcome run_on(const std::string& vm, Strings args) {
    args.insert(args.begin(), vm);
    return run({args});
  }

  TempDir folder_;
};

}  // namespace craton::harness
