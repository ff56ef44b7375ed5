#include <gtest/gtest.h>

#include <csignal>
#include <string>

#include "tests/harness/jdks.hpp"
#include "tests/harness/process.hpp"

namespace craton::harness {
namespace {

Outcome run_topic(const std::string& vm, const std::string& topic) {
  return run({{vm, "-Xmx64m", "-Djava.library.path=" + classes("jni-library"), "-cp", classes("jni"), "Tour", topic}});
}

void expect_same_as_hotspot(const std::string& topic) {
  const Outcome expected = run_topic(jdk_tool("java"), topic);
  ASSERT_TRUE(expected.ok() && expected.out.ends_with("done\n")) << expected.describe();
  const Outcome actual = run_topic(launcher(), topic);
  EXPECT_TRUE(actual.ok()) << actual.describe();
  EXPECT_EQ(actual.out, expected.out);
  EXPECT_EQ(actual.err, expected.err);
}

class SameAsHotSpot : public testing::TestWithParam<const char*> {};

TEST_P(SameAsHotSpot, Prints) { expect_same_as_hotspot(GetParam()); }

INSTANTIATE_TEST_SUITE_P(Jni, SameAsHotSpot,
                         testing::Values("calls", "fields", "arrays", "strings", "classes", "exceptions", "references",
                                         "buffers", "threads", "binding", "loaders"),
                         [](const auto& topic) { return topic.param; });

class LaterJdk : public testing::TestWithParam<int> {};

TEST_P(LaterJdk, PrintsAsHotSpotDoes) {
  CRATON_USE_JDK(GetParam());
  for (const char* topic : {"additions", "classes", "threads", "binding"}) expect_same_as_hotspot(topic);
}

INSTANTIATE_TEST_SUITE_P(Jni, LaterJdk, testing::Values(21, 25), testing::PrintToStringParamName());

// Where JNI leaves the result open, or HotSpot would crash.
TEST(Jni, SharesElementsAndRefusesMisuse) {
  CRATON_USE_JDK(17);
  const Outcome outcome = run_topic(launcher(), "choices");
  EXPECT_EQ(outcome.out,
            "elements are a copy: 0\n"
            "written through: 7\n"
            "null array: java.lang.NullPointerException\n"
            "null class: java.lang.NullPointerException\n"
            "null string: java.lang.NullPointerException\n"
            "wrong initial element: java.lang.ArrayStoreException\n"
            "huge buffer: java.lang.IllegalArgumentException\n"
            "stop: java.lang.UnsupportedOperationException: cratonvm does not support Thread.stop, suspend or resume\n"
            "throwing a string: -1\n"
            "done\n")
      << outcome.describe();
}

TEST(Jni, KeepsNativeCodesFloatingPointModeApartFromJavas) {
  EXPECT_EQ(run_topic(launcher(), "flushing").out,
            "in a call back: 1\nkept: 1\nin a call back: 1\nkept: 1\nafter the return: true\ndone\n");
}

TEST(Jni, FatalErrorAbortsWithItsMessage) {
  const Outcome outcome = run_topic(launcher(), "fatal");
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
  EXPECT_NE(outcome.err.find("FATAL ERROR in native method: cannot go on"), std::string::npos) << outcome.describe();
}

}  // namespace
}  // namespace craton::harness
