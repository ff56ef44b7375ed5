// What depends on the release of the JDK, on each that is supported. The suites of tests/programs run on each too.

#include <fmt/core.h>

#include <set>
#include <sstream>

#include "tests/harness/files.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

using Words = std::vector<std::string>;

std::set<std::string> vm_symbols(const std::string& nm_option, const Words& libraries) {
  Command nm{{"nm", "--dynamic", "--just-symbols", nm_option}};
  nm.args.insert(nm.args.end(), libraries.begin(), libraries.end());
  const Outcome outcome = run(nm);
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  std::set<std::string> names;
  std::istringstream lines(outcome.out);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("JVM_") || line.starts_with("jio_")) names.insert(line.substr(0, line.find('@')));
  }
  return names;
}

class OnJdk : public testing::TestWithParam<int> {
 protected:
  Outcome start(const std::string& program, Words args) const {
    args.insert(args.begin(), program);
    return run({.args = args, .directory = folder_.path()});
  }

  void write(std::string_view name, std::string_view contents) const { write_file(folder_ / name, contents); }

  void write_probe_for(int feature) const {
    constexpr size_t kMajorVersionAt = 7;
    std::string bytes = read_file(classes("jdk-fixtures") + "/Probe.class");
    bytes[kMajorVersionAt] = static_cast<char>(44 + feature);
    write("Probe.class", bytes);
  }

 private:
  TempDir folder_;
};

TEST_P(OnJdk, ExportsCoverEveryImport) {
  CRATON_USE_JDK(GetParam());
  const auto imported = vm_symbols("--undefined-only", list_files(java_home() + "/lib", ".so"));
  const auto exported = vm_symbols("--defined-only", {build_path("lib/libcratonvm.so")});
  ASSERT_TRUE(imported.contains("JVM_DefineModule"));
  for (const std::string& name : imported) EXPECT_TRUE(exported.contains(name)) << name;
}

TEST_P(OnJdk, LoadsItsOwnClassVersionAndAdvisesOnNewerOnes) {
  CRATON_USE_JDK(GetParam());
  write_probe_for(GetParam());
  EXPECT_EQ(start(launcher(), {"Probe", "property", "java.specification.version"}).out, std::to_string(GetParam()));

  write_probe_for(GetParam() + 1);
  const Outcome refused = start(launcher(), {"Probe"});
  EXPECT_EQ(refused.status, 1);
  const std::string advice =
      GetParam() == 25 ? "runs no JDK after 25" : fmt::format("name a JDK {} with --java-home", GetParam() + 4);
  for (const std::string& part : {advice, fmt::format("--release {}", GetParam()),
                                  std::string("java.lang.UnsupportedClassVersionError: Probe has been compiled")}) {
    EXPECT_TRUE(contains(refused.err, part)) << part << '\n' << refused.describe();
  }
  EXPECT_TRUE(contains(start(launcher(), {"--gpu-explain", "."}).out, advice));
}

TEST_P(OnJdk, ChoosesTheMainThatJavaDoes) {
  CRATON_USE_JDK(GetParam());
  for (const char* name : {"Instance", "NoArguments", "Both", "Heir", "Private", "Unmakeable", "Throwing"}) {
    for (Words args : {Words{}, Words{"--enable-preview"}}) {
      args.insert(args.end(), {"-cp", classes("jdk-fixtures"), std::string("Mains$") + name, "word"});
      const Outcome expected = start(jdk_tool("java"), args);
      const Outcome actual = start(launcher(), args);
      EXPECT_EQ(actual.status, expected.status) << name;
      EXPECT_EQ(actual.out, expected.out) << name;
      EXPECT_EQ(actual.err, expected.err) << name;
    }
  }
  const Outcome instance = start(launcher(), {"-cp", classes("jdk-fixtures"), "Mains$Instance", "word"});
  EXPECT_EQ(instance.out, GetParam() == 25 ? "made instance word" : "");
}

TEST_P(OnJdk, RunsASourceFile) {
  CRATON_USE_JDK(GetParam());
  write("Hi.java",
        "class Hi { public static void main(String[] a) { System.out.print(Runtime.version().feature()); } }");
  const Outcome outcome = start(launcher(), {"-Xint", "Hi.java"});
  EXPECT_EQ(outcome.out, std::to_string(GetParam())) << outcome.describe();
}

TEST_P(OnJdk, RefusesALaterJdkAndNamesTheSupportedOnes) {
  write("jdk/release", fmt::format("JAVA_VERSION=\"{}.0.1\"\r\n", GetParam() + 1));
  const Outcome outcome = start(launcher(), {"--java-home", "jdk", "-version"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_TRUE(contains(
      outcome.err, fmt::format("is JDK {}.0.1, which is not supported: name an OpenJDK 17, 21 or 25", GetParam() + 1)))
      << outcome.describe();
}

INSTANTIATE_TEST_SUITE_P(Releases, OnJdk, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
