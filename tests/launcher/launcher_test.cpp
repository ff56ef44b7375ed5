#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/process.hpp"
#include "tests/harness/text.hpp"
#include "vm-cli/argument_file.hpp"

namespace craton::harness {
namespace {

using Strings = std::vector<std::string>;

TEST(ArgumentFile, SplitsAsJavaDoes) {
  const std::pair<std::string_view, Strings> cases[] = {
      {"", {}},
      {" a\tb\r\nc\fd\n", {"a", "b", "c", "d"}},
      {"a # b 'c\r\n#d\ne#f\ng", {"a", "e", "g"}},
      {R"("a b" 'c"d' e"f g"h "" "#")", {"a b", "c\"d", "ef gh", "", "#"}},
      {R"(a\nb "a\nb\t\\\"\q")", {"a\\nb", "a\nb\t\\\"q"}},
      {"\"one\\\r\n\n   line\" 'open\r\nnext", {"oneline", "open", "next"}},
      {"\"cut\\", {"cut"}},
      {"\xEF\xBB\xBF-ea @file", {"-ea", "@file"}},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(*cli::parse_argument_file(text), expected) << text;
}

// Each test runs in a folder of its own, which holds the fixture's classes as "classes".
class Launcher : public testing::Test {
 protected:
  Launcher() { shell("cp -r \"$1\" classes", classes("launcher")); }

  void write(std::string_view name, std::string_view contents) const { write_file(folder_ / name, contents); }
  std::string read(std::string_view name) const { return read_file(folder_ / name); }

  void shell(const std::string& script, const std::string& argument = "") const {
    const Outcome outcome = start("sh", {"-ec", script, "sh", argument});
    ASSERT_TRUE(outcome.ok()) << outcome.describe();
  }

  // Packs files as they are, a manifest among them.
  void pack(const std::string& jar, const std::string& files) const {
    shell("\"$1\" -J-XX:TieredStopAtLevel=1 --create --no-manifest --file " + jar + " " + files, jdk_tool("jar"));
  }

  Outcome start(const std::string& program, Strings args, const Environment& env = {}) const {
    args.insert(args.begin(), program);
    return run({.args = args, .env = env, .directory = folder_.path()});
  }
  Outcome ours(const Strings& args, const Environment& env = {}) const { return start(launcher(), args, env); }

  // `status` keeps the two from agreeing on a mistake in the test.
  void expect_as_java(const Strings& args, int status = 0, const Environment& env = {}) const {
    SCOPED_TRACE(testing::PrintToString(args));
    const Outcome expected = start(jdk_tool("java"), args, env);
    ASSERT_EQ(expected.status, status) << expected.describe();
    const Outcome actual = ours(args, env);
    EXPECT_EQ(actual.status, status);
    EXPECT_EQ(actual.out, expected.out);
    EXPECT_EQ(actual.err, expected.err);
  }

  void expect_refusal(const Strings& args, std::string_view cause, const Environment& env = {}) const {
    const Outcome outcome = ours(args, env);
    EXPECT_TRUE(outcome.status == 1 && contains(outcome.err, cause)) << cause << '\n' << outcome.describe();
  }

 private:
  TempDir folder_;
};

TEST_F(Launcher, FindsTheClassPathAsJavaDoes) {
  const std::string path = "property:java.class.path";
  expect_as_java({"-cp", "missing:classes", "Probe", path});
  expect_as_java({"-classpath", "missing", "--class-path=classes", "Probe", path}, 0, {{"CLASSPATH", "other"}});
  expect_as_java({"Probe", path}, 0, {{"CLASSPATH", "classes"}});
  shell("cp -r classes/* .; mkdir 'my lïbs' empty");
  expect_as_java({"Probe", path});
  expect_as_java({"-cp", "", "Probe", path});
  expect_as_java({"-cp", "[a,b]::%%", "Probe", path});
  pack("'my lïbs/all.JAR'", "-C classes .");
  expect_as_java({"--class-path", "empty/*:my lïbs/*", "Probe", path, "assertions"});
}

TEST_F(Launcher, LeavesTheProgramItsArguments) {
  expect_as_java({"-cp", "classes", "-Da=1", "-Da=b = c", "-Dbare", "-Dé=ü", "Probe", "property:a", "property:bare",
                  "property:é", "--gpu", "-version", "@file", "", "two words", "é€😀", "\xFF", "*",
                  "property:sun.java.launcher"});
  expect_as_java({"-cp", "classes", "Probe", "é", "x"}, 0, {{"LC_ALL", "C"}});
  expect_as_java({"-cp", "classes", "Probe", "property:sun.java.command", "x y"});
}

TEST_F(Launcher, RunsJars) {
  write(
      "app/META-INF/MANIFEST.MF",
      "Manifest-Version: 1.0\r\nMain-Class: Probe\r\nClass-Path: my%20libs/lib\r\n rary.jar\r\nMulti-Release: true\r\n"
      "Add-Opens: java.base/java.util\r\n");
  write("app/note", "old");
  write("app/META-INF/versions/11/note", "new");
  shell("mv classes/Probe* app; mkdir 'my libs'");
  pack("'my libs/library.jar'", "-C classes lib");
  pack("app.jar", "-C app .");
  const Strings arguments{"assertions", "resource:note", "opened:java.util", "property:java.class.path"};
  for (Strings args : {Strings{"-cp", "ignored", "-jar", "app.jar"}, Strings{"-jar", "-ea", "äpp.sh"}}) {
    write("äpp.sh", "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n" + read("app.jar"));
    args.insert(args.end(), arguments.begin(), arguments.end());
    expect_as_java(args);
  }
  expect_refusal({"-jar", "my libs/library.jar"}, "manifest not found in my libs/library.jar");
}

TEST_F(Launcher, ReadsArgumentFilesAndTheEnvironment) {
  write("first", "# Options\r\n-Da=\"one two\" # why\r\n-cp\r\n");
  write("my second", "classes Probe property:a @first\r\n");
  expect_as_java({"@first", "@my second", "@first"});
  expect_as_java({"-cp", "classes", "@@Probe"}, 1);
  expect_refusal({"--disable-@files", "@first"}, "main class @first");
  expect_as_java({"classes", "-Dc=line", "-Dd=line", "Probe", "property:a", "property:b", "property:c", "property:d"},
                 0,
                 {{"JDK_JAVA_OPTIONS", "'-Db=x y' -Dc=launcher @first"},
                  {"JAVA_TOOL_OPTIONS", "-Da=tool -Db=\"tool too\""},
                  {"_JAVA_OPTIONS", "-Dd=last"}});
  for (const char* options : {"Probe", "-jar", "-version", "'open"}) {
    expect_as_java({"Probe"}, 1, {{"JDK_JAVA_OPTIONS", options}});
  }
}

TEST_F(Launcher, AppliesVmOptions) {
  expect_as_java({"-cp",
                  "classes",
                  "-ea",
                  "-da:lib...",
                  "-Xms16m",
                  "-Xmx64M",
                  "-Xss64m",
                  "--add-opens",
                  "java.base/java.util=ALL-UNNAMED",
                  "--add-opens=java.base/java.io=ALL-UNNAMED",
                  "-XX:+UseSerialGC",
                  "-Xshare:auto",
                  "-server",
                  "-Xint",
                  "Probe",
                  "assertions",
                  "heap",
                  "recurse:200000",
                  "opened:java.util",
                  "opened:java.io",
                  "opened:java.net"});
  expect_as_java(
      {"-cp", "classes", "-ea:lib.Library", "-XX:MaxHeapSize=96m", "Probe", "assertions", "heap", "options"});

  const Outcome verbose = ours({"-verbose:class", "-verbose:gc", "-cp", "classes", "Probe", "gc"});
  EXPECT_TRUE(contains(verbose.out, " Probe source: ") && contains(verbose.out, "[gc]")) << verbose.describe();
}

TEST_F(Launcher, RunsModules) {
  const std::string path = classes("launcher-module");
  expect_as_java({"-p", path, "--add-modules", "java.sql", "-m", "greeter/greeter.Main", "-x", "y"});
  expect_as_java({"--module-path=" + path, "--module=greeter/greeter.Main"});
  expect_as_java({"-p", path, "--describe-module", "greeter"});
  expect_as_java({"--limit-modules", "java.logging", "--list-modules"});
  expect_as_java({"-p", path, "-m", "greeter"}, 1);
}

TEST_F(Launcher, RunsASourceFileAgainstTheAnnotations) {
  write("script",
        "#!/usr/bin/env -S cratonvm --source 17\r\n"
        "class Script { @craton.gpu.GpuExclude public static void main(String[] a) { System.out.print(a[0]); } }\r\n");
  const Outcome outcome = ours({"--source 17", "script", "ran"});
  EXPECT_EQ(outcome.out, "ran") << outcome.describe();
  write("Broken.java", "class Broken { int x = ; }");
  expect_as_java({"Broken.java"}, 1);
}

TEST_F(Launcher, EndsAsJavaDoes) {
  expect_as_java({"-cp", "classes", "Probe", "hook", "linger"});
  expect_as_java({"-cp", "classes", "Probe", "hook", "exit:300"}, 44);
  expect_as_java({"-cp", "classes", "Probe", "hook", "linger", "throw:boom"}, 1);
  expect_as_java({"-cp", "classes", "Probe", "hook", "signal:TERM"}, 143);
  expect_as_java({"-cp", "classes", "-Xrs", "Probe", "hook", "signal:TERM"}, 143);
  expect_as_java({"-cp", "classes", "--dry-run", "Probe", "exit:3"});
  expect_as_java({"-cp", "classes", "Probe$Heir"});
  expect_as_java({"-cp", "classes", "Probe$BrokenInitializer"}, 1);
}

TEST_F(Launcher, ReportsAnUnusableMainClassAsJavaDoes) {
  expect_as_java({"-cp", "classes", "Missing"}, 1);
  expect_as_java({"-cp", "classes", "Probe$NoMain"}, 1);
  expect_as_java({"-cp", "classes/lib", "Library"}, 1);
  expect_as_java({"Missing.java"}, 1);
  write("cut/Probe.class", read("classes/Probe.class").substr(0, 200));
  expect_refusal({"-cp", "cut", "Probe"}, "java.lang.ClassFormatError: Truncated class file");
}

TEST_F(Launcher, NamesWhatIsWrongWithItsInput) {
  pack("whole.jar", "-C classes .");
  write("cut.jar", read("whole.jar").substr(0, 500));
  write("old-jdk/release", "JAVA_VERSION=\"11.0.2\"\n");
  write("utf16", std::string_view("\xFF\xFE-\0e\0a\0", 8));
  const std::pair<Strings, std::string_view> cases[] = {
      {{}, "Usage: cratonvm"},
      {{"-jar"}, "No class, jar, module or source file to run"},
      {{"-jar", "missing.jar"}, "Unable to access jarfile missing.jar"},
      {{"-jar", "cut.jar"}, "Invalid or corrupt jarfile cut.jar: zip END header not found"},
      {{"--nonsense", "Probe"}, "Unrecognized option: --nonsense"},
      {{"-Xnonsense", "-version"}, "Unrecognized option: -Xnonsense"},
      {{"-cp"}, "-cp requires a value"},
      {{"--gpu-report", "--gpu", "Probe"}, "--gpu-report requires a value"},
      {{"--gpu=yes", "Probe"}, "--gpu takes no value"},
      {{"--gpu-admit", "all", "Probe"}, "--gpu-admit=all: expected strict or auto"},
      {{"--gpu-exclude", "Probe", "Probe"}, "--gpu-exclude=Probe: expected a pattern over package.Class.method"},
      {{"--gpu-exclude=a/B.c", "Probe"}, "expected a pattern over package.Class.method"},
      {{"--gpu-hint", "Probe.*", "Probe"}, "--gpu-hint=Probe.*: expected PATTERN=HINT"},
      {{"--gpu-hint", "Probe.*=FAST", "Probe"}, "HINT is one of STRICT, ALLOW_ALLOCATION,"},
      {{"--gpu-hint", "=AUTO", "Probe"}, "expected a pattern over package.Class.method"},
      {{"--gpu-min-work", "-1", "Probe"}, "--gpu-min-work=-1: expected a whole number"},
      {{"--cpu-threads=0", "Probe"}, "--cpu-threads=0: expected a whole number from 1"},
      {{"--gpu", "--gpu-report", "missing/report.json", "Probe"}, "missing/report.json"},
      {{"-Xmx1.5g", "Probe"}, "-Xmx1.5g: expected a size"},
      {{"-Xmx99999999999t", "Probe"}, "-Xmx99999999999t: expected a size"},
      {{"-Xmx1k", "Probe"}, "at least 4 MB"},
      {{"-Xss1k", "Probe"}, "from 136k to 1g"},
      {{"-Xssbig", "Probe"}, "-Xssbig: expected a size"},
      {{"-Xms2g", "-Xmx1g", "Probe"}, "initial heap size is larger"},
      {{"-XX:MaxRAMPercentage=101", "Probe"}, "-XX:MaxRAMPercentage=101: expected a number from 0 to 100"},
      {{"-XX:MaxRAMPercentage=nan", "Probe"}, "expected a number from 0 to 100"},
      {{"-XX:ActiveProcessorCount=two", "Probe"}, "expected a whole number"},
      {{"-XX:UseG1GC", "Probe"}, "expected -XX:+Name, -XX:-Name or -XX:Name=value"},
      {{"-javaagent:missing.jar", "Probe"}, "the agent missing.jar could not be loaded"},
      {{"-agentlib:no-such", "Probe"}, "the agent no-such could not be loaded"},
      {{"--java-home", "missing", "Probe"}, "missing"},
      {{"--java-home", "old-jdk", "Probe"}, "11.0.2"},
      {{"@missing"}, "could not open `missing': No such file"},
      {{"@classes"}, "could not open `classes': Is a directory"},
      {{"@utf16"}, "save it as UTF-8"},
      {{"@/dev/zero"}, "larger than 64 MB"},
  };
  for (const auto& [args, cause] : cases) expect_refusal(args, cause);
  expect_refusal({"Probe"}, "Unrecognized option: -bad", {{"JAVA_TOOL_OPTIONS", "-bad"}});
}

Strings probing(Strings options, const Strings& commands) {
  options.insert(options.end(), {"-cp", "classes", "Probe"});
  options.insert(options.end(), commands.begin(), commands.end());
  return options;
}

TEST_F(Launcher, SizesItselfForAContainerAsJavaDoes) {
  for (const Strings& options : {Strings{"-XX:MaxRAM=2g", "-XX:ActiveProcessorCount=5"},
                                 Strings{"-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=37.5", "-XX:InitialRAMPercentage=1"},
                                 Strings{"-XX:MaxRAM=256m", "-XX:MinRAMPercentage=25", "-XX:-UseContainerSupport"},
                                 Strings{"-XX:MaxRAM=400m", "-XX:MaxRAMPercentage=1"},
                                 Strings{"-Xmx64m", "-XX:MaxRAMPercentage=90", "-XX:InitialRAMPercentage=90"}}) {
    expect_as_java(probing(options, {"heap", "processors"}));
  }
}

TEST_F(Launcher, RunsLoopsOnAsManyThreadsAsItHasProcessors) {
  const auto threads_started = [&](const std::string& count) {
    const Strings options = {"--gpu", "--gpu-min-work=1000", "-Xbatch", "-XX:ActiveProcessorCount=" + count};
    return std::stoi(ours(probing(options, {"kernel-threads"}), {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}}).out);
  };
  EXPECT_EQ(threads_started("7") - threads_started("1"), 6);
}

TEST_F(Launcher, ActsOnAFullHeapAsJavaDoes) {
  const Strings commands = {"hook", "exhaust:100000000", "exhaust:100000000"};
  expect_as_java(probing({"-Xmx32m", "-XX:+ExitOnOutOfMemoryError"}, commands), 3);
  expect_as_java(probing({"-XX:+ExitOnOutOfMemoryError"}, {"exhaust:2147483647"}), 3);
  expect_as_java(probing({"-Xmx32m", "-XX:+ExitOnOutOfMemoryError", "-XX:-ExitOnOutOfMemoryError"}, commands));
  expect_as_java(probing({"-Xmx32m", "-XX:OnOutOfMemoryError=echo 100%%; echo two"}, commands));
  EXPECT_EQ(ours(probing({"-Xmx32m", "-XX:OnOutOfMemoryError=kill -KILL %p"}, commands)).status, 128 + SIGKILL);
  const Outcome crashed = ours(probing({"-Xmx32m", "-XX:+CrashOnOutOfMemoryError"}, commands));
  EXPECT_EQ(crashed.status, 128 + SIGABRT);
  EXPECT_EQ(crashed.out, "hooked\nAborting due to java.lang.OutOfMemoryError: Java heap space\n");
}

TEST_F(Launcher, HonoursIgnoresOrWarnsOfEachHotSpotFlag) {
  expect_as_java(probing({"-XX:-ShowCodeDetailsInExceptionMessages"}, {"null:absent"}));
  EXPECT_EQ(ours(probing({"-verbose:gc", "-XX:+DisableExplicitGC"}, {"gc"})).out, "collected\n");
  expect_as_java(probing({"-XX:+UseG1GC", "-XX:MaxGCPauseMillis=50", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
                          "-XX:MaxMetaspaceSize=256m", "-XX:+UnlockDiagnosticVMOptions", "-XX:-PrintCompilation"},
                         {"x"}));
  expect_as_java(probing({"-XX:+Nonsense", "-XX:+IgnoreUnrecognizedVMOptions"}, {"x"}));
  const Outcome warned = ours(probing({"-XX:+HeapDumpOnOutOfMemoryError", "-XX:+UseG1GC", "-XX:Nonsense=1"}, {"x"}));
  EXPECT_EQ(warned.out, "[x] 1\n");
  EXPECT_EQ(warned.err,
            "WARN cratonvm: ignoring options that this VM does not support: "
            "-XX:+HeapDumpOnOutOfMemoryError -XX:Nonsense=1\n");
}

TEST_F(Launcher, KeepsTheVmsOwnProperties) {
  Strings options;
  Strings commands;
  for (const std::string name :
       {"java.vm.name", "java.vm.vendor", "java.vm.version", "java.vm.info", "jdk.debug", "java.vm.specification.name",
        "java.vm.specification.vendor", "java.vm.specification.version", "java.version", "jdk.module.limitmods",
        "jdk.module.addmods.0", "sun.nio.MaxDirectMemorySize"}) {
    options.push_back("-D" + name + "=mine");
    commands.push_back("property:" + name);
  }
  const Outcome outcome = ours(probing(options, commands));
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  EXPECT_EQ(outcome.out, ours(probing({}, commands)).out);
  expect_as_java(probing({"-Dsun.boot.library.path=/more", "-Djdk.module.pathway=mine"},
                         {"property:sun.boot.library.path", "property:jdk.module.pathway"}));
}

// Descriptor 4 is a pipe that nobody reads.
TEST_F(Launcher, EndsAsUsualWhenItsMessagesCannotBeWritten) {
  const Environment env = {{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"},
                           {"JAVA_TOOL_OPTIONS", "-XX:+Nonsense"},
                           {"JDK_JAVA_OPTIONS", "--gpu --gpu-stats --print-gpu-decisions -verbose:gc -verbose:class"}};
  for (const std::string streams : {">/dev/full 2>&1", ">&- 2>&-", ">&4 2>&4"}) {
    const auto status_of = [&](Strings args) {
      args.insert(args.begin(), {"-c", "rm -f p; mkfifo p; exec 3<>p 4>p 3<&-; exec \"$@\" " + streams, "sh", "env",
                                 "--default-signal", launcher()});
      return start("sh", args, env).status;
    };
    SCOPED_TRACE(streams);
    EXPECT_EQ(status_of(probing({"--gpu-trace=trace.json"}, {"sum", "gc"})), 0);
    EXPECT_TRUE(!contains(read("trace.json"), "WARN") && read("trace.json").ends_with("]\n"));
    EXPECT_EQ(status_of(probing({"--gpu-report=/dev/full", "--gpu-trace=/dev/full"}, {"sum", "exit:7"})), 7);
    EXPECT_EQ(status_of({"--nonsense", "Probe"}), 1);
    EXPECT_EQ(status_of({"--help"}), 1);
  }
}

TEST_F(Launcher, PrintsHelpAndVersionOnJavasStreams) {
  EXPECT_TRUE(contains(ours({"--help"}).out, "--gpu-min-work N"));
  EXPECT_TRUE(contains(ours({"-h"}).err, "Examples:"));
  const std::string feature = std::to_string(feature_of_jdk());
  EXPECT_TRUE(ours({"--version"}).out.starts_with("openjdk " + feature));
  const Outcome shown = ours({"-showversion", "-cp", "classes", "Probe", "x"});
  EXPECT_TRUE(shown.err.starts_with("openjdk version \"" + feature) && shown.out == "[x] 1\n") << shown.describe();
}

TEST_F(Launcher, SaysWhetherItCompiles) {
  EXPECT_EQ(ours({"-cp", "classes", "Probe", "property:java.vm.info"}).out, "mixed mode\n");
  EXPECT_EQ(ours({"-Xint", "-cp", "classes", "Probe", "property:java.vm.info"}).out, "interpreted mode\n");
}

TEST_F(Launcher, AddsTheAnnotationsWithoutChangingTheClassPath) {
  EXPECT_EQ(ours({"-cp", "classes", "Probe", "class:craton.gpu.GpuKernel", "property:java.class.path"}).out,
            "interface craton.gpu.GpuKernel\nclasses\n");
}

TEST_F(Launcher, TurnsOffloadAndLoggingOnOnlyWhenAsked) {
  const Environment no_driver{{"CRATONVM_CUDA_DRIVER", "no-such-driver.so"}};
  const auto log_of = [&](Strings args, Environment env = {}) {
    args.insert(args.end(), {"-cp", "classes", "Probe", "sum"});
    env.insert(no_driver.begin(), no_driver.end());
    const Outcome outcome = ours(args, env);
    EXPECT_EQ(outcome.out, "6\n") << outcome.describe();
    return outcome.err;
  };
  const std::string_view verdict = "gpu offload: Probe.sum([I)I -> Eligible";
  EXPECT_EQ(log_of({}, {{"CRATONVM_LOG", "cratonvm_vm=info"}}), "");
  EXPECT_EQ(std::ranges::count(log_of({"--gpu", "--cpu-threads", "2"}), '\n'), 1);
  EXPECT_EQ(log_of({"-Dcom.amd.sumatra.offload.immediate=true"}), log_of({"--gpu"}));
  EXPECT_TRUE(contains(log_of({"--print-gpu-decisions"}), verdict));
  EXPECT_TRUE(contains(log_of({"--gpu"}, {{"RUST_LOG", "info"}}), verdict));
  EXPECT_FALSE(contains(log_of({"--gpu"}, {{"RUST_LOG", "info"}, {"CRATONVM_LOG", "warn"}}), verdict));
  EXPECT_TRUE(contains(log_of({}, {{"CRATONVM_LOG", "loud"}}), "ignoring CRATONVM_LOG: 'loud' is not a log level"));

  expect_refusal({"--gpu-info"}, "no-such-driver.so", no_driver);
  const Outcome info = ours({"--gpu-info"}, {{"CRATONVM_CUDA_DRIVER", test_driver()}});
  EXPECT_TRUE(info.ok() && contains(info.out, "sm_")) << info.describe();
}

TEST_F(Launcher, StartsUnderTheJdksOwnLauncher) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "java cannot load a library that was built with AddressSanitizer";
#endif
  // The VM must take the JDK of the launcher, whatever JAVA_HOME says.
  const Outcome outcome = start(jdk_tool("java"),
                                {"-XXaltjvm=" + build_path("lib/cratonvm/server"), "--gpu-min-work=0", "--add-opens",
                                 "java.base/java.io=ALL-UNNAMED", "-cp", "classes", "Probe", "property:java.vm.name",
                                 "opened:java.io", "hook", "linger", "throw:boom"},
                                {{"JAVA_HOME", "/no/such/jdk"}});
  EXPECT_TRUE(contains(outcome.out, "raton") &&
              outcome.out.ends_with("\ntrue\nhooked\nmain\noutlived main\nhook ran\n"))
      << outcome.describe();
  EXPECT_TRUE(outcome.err.starts_with("Exception in thread \"main\" java.lang.IllegalStateException: boom\n"));
  EXPECT_EQ(outcome.status, 1);
}

}  // namespace
}  // namespace craton::harness
