// What the programs that are compared with HotSpot cannot show: the exports, and answers that are this VM's own.

#include <gtest/gtest.h>

#include <csignal>
#include <set>
#include <sstream>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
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

// `before` is a command that prepares the process and then runs the rest.
Outcome probe(const Words& before, const Words& options, const Words& arguments) {
  Command command{before};
  for (const Words& part : {{launcher()}, options, {"-cp", classes("jdk-fixtures"), "Probe"}, arguments}) {
    command.args.insert(command.args.end(), part.begin(), part.end());
  }
  return run(command);
}

TEST(Exports, CoverEveryImportOfTheJdk) {
  const auto imported = vm_symbols("--undefined-only", list_files(java_home() + "/lib", ".so"));
  const auto exported = vm_symbols("--defined-only", {build_path("lib/libcratonvm.so")});
  ASSERT_TRUE(imported.contains("JVM_DefineModule"));
  for (const std::string& name : imported) EXPECT_TRUE(exported.contains(name)) << name;
}

TEST(Properties, NameTheVm) { EXPECT_EQ(probe({}, {}, {"property", "java.vm.name"}).out, "cratonvm"); }

TEST(Properties, LibraryPathHasTheUsersFoldersThenDebians) {
  const std::string path = probe({"env", "LD_LIBRARY_PATH=/one:/two"}, {}, {"property", "java.library.path"}).out;
  EXPECT_TRUE(path.starts_with("/one:/two:")) << path;
  EXPECT_TRUE(contains(path, ":/usr/lib/x86_64-linux-gnu/jni:")) << path;
}

TEST(Properties, LastOptionWins) {
  const Words options{"-Djava.library.path=/first", "-Djava.library.path=/zwölf"};
  EXPECT_EQ(probe({}, options, {"property", "java.library.path"}).out, "/zwölf");
}

TEST(Threads, StopSuspendAndResumeAreRefused) {
  for (const char* method : {"stop", "suspend", "resume"}) {
    const Outcome outcome = probe({}, {}, {method});
    EXPECT_TRUE(contains(outcome.err, "UnsupportedOperationException: cratonvm does not support Thread.stop"))
        << outcome.describe();
  }
}

TEST(Signals, CtrlCRunsShutdownHooks) {
  const Outcome outcome = probe({"env", "--default-signal"}, {}, {"signal", "INT"});
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_EQ(outcome.out, "hook ran");
}

TEST(Signals, OneThatTheParentIgnoresStaysIgnored) {
  EXPECT_EQ(probe({"env", "--ignore-signal=HUP"}, {}, {"signal", "HUP TERM"}).status, 128 + SIGTERM);
}

TEST(Signals, XrsLeavesThemAlone) {
  const Outcome outcome = probe({}, {"-Xrs"}, {"signal", "TERM"});
  EXPECT_EQ(outcome.status, 128 + SIGTERM);
  EXPECT_EQ(outcome.out, "");
}

TEST(Signals, QuitPrintsEveryStackAndGoesOn) {
  const Outcome outcome = probe({}, {}, {"signal", "QUIT TERM"});
  EXPECT_TRUE(contains(outcome.out, "\"main\"\n")) << outcome.describe();
  EXPECT_TRUE(contains(outcome.out, "\tat Probe.sendToSelf(Probe.java:")) << outcome.describe();
  EXPECT_TRUE(outcome.out.ends_with("hook ran")) << outcome.describe();
}

}  // namespace
}  // namespace craton::harness
