#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "tests/assembler/cases.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/process.hpp"
#include "tests/verifier/library.hpp"
#include "tests/verifier/random_code.hpp"

namespace craton::vm {
namespace {

using assembler::Case;

const std::vector<std::string> kFilesWithMessages = {"format", "static_constraints", "type_checking", "type_inference"};

std::vector<Case> cases_in(const std::string& file) {
  return assembler::read_cases(harness::read_file(harness::source_path("tests/verifier/cases/" + file + ".txt")));
}

std::string link(const std::vector<assembler::Class>& classes) {
  Library library;
  for (const assembler::Class& assembled : classes) library.define(assembled);
  return library.link("T");
}

std::string link(const std::string& assembly) { return link(assembler::assemble(assembly)); }

std::string times(int count, std::string_view format) {
  std::string text;
  for (int i = 0; i < count; ++i) text += fmt::format(fmt::runtime(format), i, i + 1);
  return text;
}

class Cases : public testing::TestWithParam<std::string> {};

TEST_P(Cases, GiveTheirMessages) {
  CRATON_USE_JDK(17);
  const std::vector<Case> cases = cases_in(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& test : cases) EXPECT_EQ(link(test.classes), test.expected) << test.title;
}

INSTANTIATE_TEST_SUITE_P(, Cases, testing::ValuesIn(kFilesWithMessages), [](const auto& info) { return info.param; });

std::vector<std::string> lines_from(const harness::Command& command) {
  const harness::Outcome outcome = harness::run(command);
  EXPECT_TRUE(outcome.ok()) << outcome.describe();
  std::vector<std::string> lines;
  std::istringstream text(outcome.out);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

// How each case ends on a VM.
std::vector<std::string> outcomes_on(const std::string& java, const std::vector<Case>& cases) {
  const harness::TempDir root;
  for (size_t i = 0; i < cases.size(); ++i) {
    for (const auto& [name, bytes, in_parent] : cases[i].classes) {
      harness::write_file(root / fmt::format("{}/{}{}.class", i, in_parent ? "parent/" : "", name),
                          std::string(bytes.begin(), bytes.end()));
    }
  }
  std::vector<std::string> lines =
      lines_from({{java, "-cp", harness::classes("verifier"), "LoadCases", root.path(), std::to_string(cases.size())}});
  lines.resize(cases.size(), "the VM had stopped");
  return lines;
}

// A VM need not word an error as we do, but must throw the same class of error.
void expect_cases_hold_on(const std::string& java) {
  std::vector<Case> cases = cases_in("linkage");
  for (const std::string& file : kFilesWithMessages) std::ranges::move(cases_in(file), std::back_inserter(cases));
  const std::vector<std::string> outcomes = outcomes_on(java, cases);
  for (size_t i = 0; i < cases.size(); ++i) {
    EXPECT_EQ(outcomes[i], cases[i].expected.substr(0, cases[i].expected.find(':'))) << cases[i].title;
  }
}

TEST(AllCases, HoldOnHotSpot) {
  CRATON_USE_JDK(17);
  expect_cases_hold_on(harness::jdk_tool("java"));
}

TEST(AllCases, HoldOnOurVm) {
  CRATON_USE_JDK(17);
  expect_cases_hold_on(harness::launcher());
}

TEST(DamagedClasses, EndAsOnHotSpot) {
  auto run_on = [](const std::string& java) {
    return lines_from({{java, "-cp", harness::classes("verifier"), "Mutations", "1", "5000"}});
  };
  const std::vector<std::string> ours = run_on(harness::launcher());
  const std::vector<std::string> hotspots = run_on(harness::jdk_tool("java"));
  ASSERT_EQ(ours.size(), hotspots.size());
  for (size_t i = 0; i < ours.size(); ++i) EXPECT_EQ(ours[i], hotspots[i]);
  for (const char* ending : {"ClassFormatError", "VerifyError", "NoSuchMethodError", "result"}) {
    auto has_it = [&](const std::string& line) { return line.find(ending) != std::string::npos; };
    EXPECT_TRUE(std::ranges::any_of(ours, has_it)) << ending;
  }
}

TEST(RandomCode, ComputesAsOnHotSpot) {
  std::vector<Case> cases(1000);
  for (uint32_t seed = 0; seed < cases.size(); ++seed) cases[seed].classes = assembler::assemble(random_code(seed));
  const std::vector<std::string> ours = outcomes_on(harness::launcher(), cases);
  const std::vector<std::string> hotspots = outcomes_on(harness::jdk_tool("java"), cases);
  for (uint32_t seed = 0; seed < cases.size(); ++seed) {
    ASSERT_TRUE(hotspots[seed].starts_with("ok ")) << hotspots[seed] << "\n" << random_code(seed);
    ASSERT_EQ(ours[seed], hotspots[seed]) << "seed " << seed << "\n" << random_code(seed);
  }
}

TEST(RealCode, AllOfJavaBasePasses) {
  CRATON_USE_JDK(17);
  constexpr std::string_view kFolder = "classes/";
  constexpr std::string_view kSuffix = ".class";
  Library library;
  int count = 0;
  for (const std::string& entry : Library::java_base().entries()) {
    if (!entry.ends_with(kSuffix) || entry == "classes/module-info.class") continue;
    EXPECT_EQ(library.link(entry.substr(kFolder.size(), entry.size() - kFolder.size() - kSuffix.size())), "ok");
    ++count;
  }
  EXPECT_GT(count, 5000);
}

// With its stack maps ignored, javac's output is a large test of type inference.
TEST(RealCode, JavaUtilPassesByInference) {
  CRATON_USE_JDK(17);
  Library library;
  int count = 0;
  for (const std::string& entry : Library::java_base().entries()) {
    if (!entry.starts_with("classes/java/util/") || !entry.ends_with(".class")) continue;
    const auto file = classfile::parse_class(**Library::java_base().read(entry), {});
    ASSERT_TRUE(file) << entry;
    (*file)->major_version = classfile::kJava5;
    const Result<void, VerifyFailure> verified = verify_class(**file, (*file)->name, library);
    // Version 49 cannot call an interface's static and default methods in that way.
    if (!verified) {
      EXPECT_TRUE(verified.error().message.ends_with("is not of a kind that this instruction takes"))
          << verified.error().message;
    }
    count += verified ? 1 : 0;
  }
  EXPECT_GT(count, 1000);
}

TEST(Limits, OfParametersAndDimensions) {
  EXPECT_EQ(link("class T, method f (" + std::string(255, 'I') + ")V static native"), "ok");
  EXPECT_EQ(link("class T, method f (" + std::string(255, 'I') + ")V native"),
            "ClassFormatError: Method f has more than 255 slots of parameters in class file T");
  EXPECT_EQ(link("class T, method f ()V, invokestatic method:T.g:(" + std::string(32768, 'J') + ")V, return"),
            "VerifyError: T.f()V at offset 0 (invokestatic): The call has more than 255 slots of arguments");
  const std::string deepest = std::string(255, '[') + "I";
  EXPECT_EQ(link("class T, use class:" + deepest), "ok");
  EXPECT_EQ(link("class T, use class:[" + deepest),
            "ClassFormatError: Illegal class name \"[" + deepest + "\" in class file T");
  EXPECT_EQ(link("class T, method f ()V, iconst_0, anewarray class:" + deepest + ", return"),
            "VerifyError: T.f()V at offset 1 (anewarray): An array cannot have more than 255 dimensions");
}

// Each of `frames` one-byte frames repeats 65,535 locals.
std::string method_with_wide_frames(int frames) {
  return fmt::format(
      " ()V static locals 65535, repeat {} nop, return, code-attribute StackMapTable {} u1:255 0 65535 {} 0 {}\n",
      frames, frames + 1, times(65535, "u1:0 "), times(frames, "u1:0 "));
}

TEST(Limits, OfEffort) {
  EXPECT_EQ(link("class T, method f" + method_with_wide_frames(200)), "ok");
  EXPECT_EQ(link("class T, method f" + method_with_wide_frames(60000)),
            "VerifyError: T.f()V: The method is too complex to verify");
  EXPECT_EQ(link("class T\n" + times(5, "method f{0}" + method_with_wide_frames(200))),
            "VerifyError: T.f4()V: The class is too complex to verify");

  const std::string handlers = link("class T, method f ()V static\n" + times(20000, "iconst_0, istore_0\n") +
                                    "return, h: frame / java/lang/Throwable, athrow, repeat 20000 catch 0 @h @h");
  EXPECT_TRUE(handlers.ends_with("The method is too complex to verify")) << handlers;
  const std::string nested = link("class T version 49, method f ()V static locals 5000\n" +
                                  times(5000, "jsr @s{0}, return, s{0}: wide astore {0}\n") + "return");
  EXPECT_TRUE(nested.ends_with("The method is too complex to verify")) << nested;
}

}  // namespace
}  // namespace craton::vm
