// A redefinition keeps a method whose code it takes to be the same, so every near miss must count as different.

#include "classfile/comparison.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "tests/assembler/assembler.hpp"

namespace craton::classfile {
namespace {

// Each part of a method, in spellings that all mean something else.
const std::vector<std::vector<std::string>> kChoices = {
    {"sipush 300", "sipush 301", "sipush 556"},
    {"ldc int:7", "ldc int:8", "ldc float:7", "ldc string:7", "ldc string:8", "ldc class:p/A", "ldc string:p/A",
     "ldc type:()V", "ldc type:()I", "ldc handle:6:method:p/A.f:()V", "ldc handle:5:method:p/A.f:()V",
     "ldc handle:6:method:p/A.g:()V"},
    {"ldc2_w long:1", "ldc2_w long:4294967297", "ldc2_w double:0.0", "ldc2_w double:-0.0"},
    {"getstatic field:p/A.x:I", "getstatic field:p/B.x:I", "getstatic field:p/A.y:I", "getstatic field:p/A.x:F",
     "putstatic field:p/A.x:I"},
    {"invokestatic method:p/A.f:()V", "invokestatic imethod:p/A.f:()V", "invokestatic method:p/A.f:(I)V"},
    {"iinc 1 2", "iinc 2 2", "iinc 1 3"},
    {"multianewarray class:[[I 1", "multianewarray class:[[I 2", "multianewarray class:[[J 2"},
    {"invokedynamic indy:0:f:()V", "invokedynamic indy:0:g:()V", "invokedynamic indy:1:f:()V",
     "invokedynamic indy:2:f:()V"},
    {"return, catch 0 3 5 class:p/E", "return, catch 0 3 5 class:p/F", "return, catch 0 5 5 class:p/E",
     "return, catch 0 3 3 class:p/E", "return"},
};

// The fields come ahead of the method in the pool, and so move its entries.
std::unique_ptr<ClassFile> make(const std::vector<size_t>& picks, size_t fields) {
  std::string text =
      "class p/T\nattribute BootstrapMethods 3 handle:6:method:p/T.a:()V 1 int:1 handle:6:method:p/T.a:()V 1 int:2 "
      "handle:6:method:p/T.b:()V 1 int:1\n";
  for (size_t i = 0; i < fields; ++i) text += fmt::format("field f{} I static, attribute ConstantValue int:{}\n", i, i);
  text += "method f ()V static stack 9 locals 4";
  for (size_t i = 0; i < picks.size(); ++i) text += ", " + kChoices[i][picks[i]];
  auto parsed = parse_class(assembler::assemble(text).at(0).bytes, {});
  if (!parsed) throw std::runtime_error(parsed.error().message + " in " + text);
  return *std::move(parsed);
}

TEST(Comparison, SeesEachChangeOfCodeAndNoneOfThePoolsOrder) {
  std::mt19937 random(1);
  for (int round = 0; round < 20; ++round) {
    std::vector<size_t> picks;
    std::ranges::transform(kChoices, std::back_inserter(picks),
                           [&](const auto& each) { return random() % each.size(); });
    const auto original = make(picks, random() % 5);
    for (size_t part = 0; part < picks.size(); ++part) {
      std::vector<size_t> changed = picks;
      for (changed[part] = 0; changed[part] < kChoices[part].size(); ++changed[part]) {
        const auto other = make(changed, random() % 5);
        EXPECT_EQ(has_same_code(*original, original->methods[0], *other, other->methods[0]), changed == picks)
            << kChoices[part][picks[part]] << " against " << kChoices[part][changed[part]];
      }
    }
  }
}

}  // namespace
}  // namespace craton::classfile
