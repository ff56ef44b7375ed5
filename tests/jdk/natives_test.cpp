// What the programs that are compared with HotSpot cannot show: answers that are this VM's own.

#include <gtest/gtest.h>

#include <csignal>

#include "tests/harness/jdks.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

using Words = std::vector<std::string>;

// `before` is a command that prepares the process and then runs the rest.
Outcome probe(const Words& before, const Words& options, const Words& arguments) {
  Command command{before};
  for (const Words& part : {{launcher()}, options, {"-cp", classes("jdk-fixtures"), "Probe"}, arguments}) {
    command.args.insert(command.args.end(), part.begin(), part.end());
  }
  return run(command);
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
  CRATON_USE_JDK(17);  // Later ones refuse by themselves.
  for (const char* method : {"stop", "suspend", "resume"}) {
    const Outcome outcome = probe({}, {}, {method});
    EXPECT_TRUE(contains(outcome.err, "UnsupportedOperationException: cratonvm does not support Thread.stop"))
        << outcome.describe();
  }
}

// The address space holds about a dozen such stacks.
TEST(Threads, AVirtualOneKeepsItsCarrierWhereAPlatformOneFails) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's shadow memory would be counted";
#endif
  CRATON_USE_JDK(21);
  const Words limit{"env", "MALLOC_ARENA_MAX=1", "prlimit", "--as=25769803776"};
  const Words options{"-Xint", "-Xmx32m", "-Xss256m"};
  const Outcome platform = probe(limit, options, {"crowd", "ofPlatform"});
  EXPECT_TRUE(contains(platform.err, "OutOfMemoryError: unable to create native thread")) << platform.describe();
  const Outcome waited = probe(limit, options, {"crowd", "ofVirtual"});
  EXPECT_EQ(waited.out, "all ran") << waited.describe();
  EXPECT_TRUE(contains(waited.err, "no memory for more virtual threads' stacks")) << waited.err;
}

TEST(Start, FailsWithAMessageInTooSmallAnAddressSpace) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  GTEST_SKIP() << "a sanitizer's shadow memory would be counted";
#endif
  for (size_t megabytes = 60; megabytes <= 300; megabytes += 20) {
    const Words limit{"env", "MALLOC_ARENA_MAX=1", "prlimit", "--as=" + std::to_string(megabytes << 20)};
    const Outcome outcome = probe(limit, {"-Xint", "-Xmx16m"}, {"property", "java.vm.name"});
    EXPECT_TRUE(outcome.out == "cratonvm" || (outcome.status == 1 && !outcome.err.empty()))
        << megabytes << " MB: " << outcome.describe();
  }
}

TEST(Options, TurnFinalizationOff) {
  EXPECT_EQ(probe({}, {}, {"finalize"}).out, "true");
  EXPECT_EQ(probe({}, {"--finalization=disabled"}, {"finalize"}).out, "false");
}

TEST(Options, RestrictNativeCodeAndUnsafeOnJdk25) {
  CRATON_USE_JDK(25);
  EXPECT_TRUE(contains(probe({}, {"--illegal-native-access=deny"}, {"load"}).err, "IllegalCallerException"));
  EXPECT_TRUE(contains(probe({}, {}, {"unsafe"}).err, "WARNING: A terminally deprecated method"));
  const Outcome allowed = probe({}, {"--sun-misc-unsafe-memory-access=allow"}, {"unsafe"});
  EXPECT_TRUE(allowed.ok() && allowed.err.empty()) << allowed.describe();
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
  EXPECT_TRUE(contains(outcome.out, "\"main\" #1 prio=5\n")) << outcome.describe();
  EXPECT_TRUE(contains(outcome.out, "\tat Probe.sendToSelf(Probe.java:")) << outcome.describe();
  EXPECT_TRUE(outcome.out.ends_with("hook ran")) << outcome.describe();
}

}  // namespace
}  // namespace craton::harness
