#include "analyzer/admit/judge.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "ir/core/verifier.hpp"
#include "tests/harness/golden.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/ir/classes.hpp"

namespace craton::analyzer {
namespace {

// The emitter knows references only as the arrays of accesses, and a histogram only by its updates.
bool keeps_to_its_arguments(const KernelPlan& plan) {
  return std::ranges::all_of(plan.body.insts, [&](const ir::Inst& inst) {
    if (inst.op == ir::Op::Param) return inst.type != ir::Type::Ref && inst.immediate < std::ssize(plan.scalars);
    if (inst.op == ir::Op::Array) return inst.immediate < std::ssize(plan.arrays);
    if (ir::is_access(inst.op)) {
      return plan.arrays[plan.body[inst.operands[0]].immediate].fold.has_value() == (inst.op == ir::Op::Update);
    }
    return std::ranges::none_of(inst.operands, [&](ir::ValueId each) { return plan.body[each].type == ir::Type::Ref; });
  });
}

std::optional<Verdict> verdict_of(const classfile::ClassFile& file, const classfile::MethodInfo& method) {
  std::optional<Verdict> verdict = judge(file, method, read_method_annotations(file, method));
  if (!verdict || !std::holds_alternative<Eligible>(*verdict)) return verdict;
  for (const Nest& nest : std::get<Eligible>(*verdict).nests) {
    for (const KernelPlan& plan : nest.plans) {
      const Result<void> verified = ir::verify(plan.body);
      EXPECT_TRUE(verified) << file.name << "." << method.name << ": " << verified.error().message;
      EXPECT_TRUE(keeps_to_its_arguments(plan)) << print(plan);
    }
  }
  return verdict;
}

// What the verdicts of a class say, by the line that they name.
std::map<std::string, std::string> remarks_on(const classfile::ClassFile& file) {
  std::map<std::string, std::string> remarks;
  for (const classfile::MethodInfo& method : file.methods) {
    const std::optional<Verdict> verdict = verdict_of(file, method);
    if (!verdict) continue;
    if (const auto* rejected = std::get_if<Rejected>(&*verdict)) {
      EXPECT_NE(rejected->fix, "");
      remarks[rejected->where] = fmt::format("{}: {}", name_of(rejected->reason), rejected->cause);
      continue;
    }
    for (const Nest& nest : std::get<Eligible>(*verdict).nests) {
      const std::string text = describe(Eligible{{nest}});
      if (!nest.enclosed) remarks[nest.where] = text.substr(text.find(", ") + 2);
    }
  }
  return remarks;
}

void check_arrows(const std::string& name) {
  std::map<std::string, std::string> remarks = remarks_on(*harness::compiled_class("analyzer", name));
  std::istringstream source(harness::read_file(harness::source_path("tests/analyzer/java/" + name + ".java")));
  int number = 0;
  for (std::string line; std::getline(source, line);) {
    const std::string where = fmt::format("{}.java:{}", name, ++number);
    const size_t arrow = line.find("// -> ");
    const std::string expected = arrow == std::string::npos ? "" : line.substr(arrow + 6);
    EXPECT_EQ(expected.empty() ? remarks[where] : remarks[where].substr(0, expected.size()), expected)
        << where << " got " << remarks[where];
  }
}

TEST(Verdicts, Rules) { check_arrows("Rules"); }
TEST(Verdicts, Proofs) { check_arrows("Proofs"); }
TEST(Verdicts, Idioms) { check_arrows("Idioms"); }

TEST(Verdicts, ReadAsTheContractSays) {
  const harness::OwnedClass file = harness::compiled_class("analyzer", "Rules");
  EXPECT_EQ(describe(*verdict_of(*file, harness::method_of(*file, "floatRemainder"))),
            "Rejected(FloatRemainder) Rules.java:101, it takes a floating-point remainder; "
            "add @GpuKernel(admit = AdmissionHint.ALLOW_DIV_BY_ZERO)");
  EXPECT_EQ(describe(*verdict_of(*file, harness::method_of(*file, "allHints"))),
            "Eligible(loop at Rules.java:108, 1-D grid, reads [a, d], writes [out], ROW_PER_THREAD, "
            "block 96x1x1 and not 96x-1x0 (a size cannot be negative), up to 64 shared bytes)");
}

TEST(Plans, MatchTheirGolden) {
  const harness::OwnedClass file = harness::compiled_class("analyzer", "Kernels");
  std::string text;
  for (const classfile::MethodInfo& method : file->methods) {
    const std::optional<Verdict> verdict = verdict_of(*file, method);
    if (!verdict) continue;
    for (const KernelPlan& plan : std::get<Eligible>(*verdict).nests[0].plans) {
      text += fmt::format("{}== {}\n{}", text.empty() ? "" : "\n", method.name, print(plan));
    }
  }
  harness::expect_golden("tests/analyzer/java/Kernels.plans", text);
}

TEST(Annotations, AreRead) {
  const harness::OwnedClass file = harness::compiled_class("analyzer", "Rules");
  EXPECT_EQ(read_warmup(*file), 3);
  EXPECT_EQ(read_warmup(*harness::compiled_class("analyzer", "Proofs")), std::nullopt);
  EXPECT_EQ(read_method_annotations(*file, harness::method_of(*file, "excluded")).excluded, "tiny");
  const LaunchHints hints = read_method_annotations(*file, harness::method_of(*file, "allHints")).hints.launch;
  EXPECT_EQ(std::tuple(hints.grid, hints.block_x, hints.block_y, hints.block_z, hints.shared_bytes),
            std::tuple(GridShape::RowPerThread, 96, -1, 0, 64));
}

// Another jar declares `admit` as a single hint, and may retain the annotation at run time.
TEST(Annotations, MayHoldOneHintAtEitherRetention) {
  for (const char* retention : {"RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"}) {
    const harness::OwnedClass file = harness::assembled_class(
        fmt::format("class T, method m ()V static, return, attribute {} 1 utf8:Lcraton/gpu/GpuKernel; 1 utf8:admit "
                    "u1:101 utf8:Lcraton/gpu/AdmissionHint; utf8:ALLOW_DIV_BY_ZERO",
                    retention));
    const Hints hints = read_method_annotations(*file, file->methods[0]).hints;
    EXPECT_EQ(std::tuple(hints.allocation, hints.div_by_zero, hints.intrinsic_calls), std::tuple(false, true, false))
        << retention;
  }
}

Verdict verdict_of_code(const std::string& code) {
  const harness::OwnedClass file = harness::assembled_class("class T, method m ([I)V static, " + code);
  return *verdict_of(*file, file->methods[0]);
}

// As ecj compiles a loop: the test is at the bottom, and the body falls into it.
TEST(Nests, MayHaveTheirHeaderBelowTheirBody) {
  const Verdict verdict = verdict_of_code(
      "iconst_0, istore_1, goto @TEST, BODY:, aload_0, iload_1, iload_1, iastore, iinc 1 1, "
      "TEST:, iload_1, aload_0, arraylength, if_icmplt @BODY, return");
  EXPECT_EQ(describe(verdict), "Eligible(loop at T.m(bytecode 12), 1-D grid, writes [parameter 1])");
  EXPECT_EQ(std::get<Eligible>(verdict).nests.at(0).latch_bcis, std::vector<uint32_t>{9});
}

std::string loop_around(int number, const std::string& body) {
  return fmt::format("iconst_0, istore_1, L{0}:, {1}iinc 1 1, iload_1, bipush 99, if_icmplt @L{0}, ", number, body);
}

constexpr char kStore[] = "aload_0, iload_1, iload_1, iastore, ";

TEST(Limits, RefuseLargeNests) {
  std::string stores;
  for (int i = 0; i < 1025; ++i) stores += kStore;
  std::string wide;
  for (int i = 0; i < 64; ++i) wide += loop_around(i, "");
  std::string deep;
  for (int i = 0; i < 8; ++i) deep = loop_around(i, deep);
  for (const auto& [body, cause] :
       {std::pair<std::string, std::string>{wide, "the nest has more than 64 loops, or is more than 8 deep"},
        {deep, "the nest has more than 64 loops, or is more than 8 deep"},
        {"repeat 16001 ineg, pop, ", "the loop has more than 16000 operations"},
        {stores, "the loop has more than 1024 array accesses"}}) {
    const std::string operand = body.starts_with("repeat") ? "iload_1, " : "";
    const Rejected rejected = std::get<Rejected>(verdict_of_code(loop_around(99, operand + body) + "return"));
    EXPECT_EQ(rejected.reason, Reason::TooLarge);
    EXPECT_EQ(rejected.cause, cause);
  }
}

TEST(Limits, SpareSmallNestsInALargeMethod) {
  constexpr size_t kLoops = 200;
  std::string code = "repeat 10000 nop, ";
  for (size_t i = 0; i < kLoops; ++i) code += loop_around(static_cast<int>(i), kStore);
  EXPECT_EQ(std::get<Eligible>(verdict_of_code(code + "return")).nests.size(), kLoops);
}

TEST(Jdk, EveryMethodOfJavaBaseIsJudged) {
  CRATON_USE_JDK(17);
  int eligible = 0;
  harness::for_each_jdk_method("", [&](const classfile::ClassFile& file, const classfile::MethodInfo& method) {
    const std::optional<Verdict> verdict = verdict_of(file, method);
    eligible += verdict && std::holds_alternative<Eligible>(*verdict) ? 1 : 0;
  });
  EXPECT_GE(eligible, 10);
}

}  // namespace
}  // namespace craton::analyzer
