#include "ir/build/intrinsics.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "ir/core/evaluator.hpp"
#include "ir/core/term.hpp"
#include "ir/core/verifier.hpp"
#include "ir/passes/passes.hpp"

namespace craton::ir {
namespace {

constexpr std::optional<Bits> kFaults;

struct Call {
  std::string holder;
  std::string_view name;
  std::string_view descriptor;
  std::vector<Bits> arguments;
};

// Expands the call on parameters, verifies the code, and runs it.
std::optional<Bits> run(const Call& call) {
  Function fn;
  fn.add_block();
  std::vector<ValueId> parameters;
  for (const std::string_view type : classfile::split_method_descriptor(call.descriptor).parameters) {
    parameters.push_back(fn.add(kEntry, {Op::Param, type_of(classfile::type_of(type)), {}, std::ssize(parameters)}));
  }
  const std::string holder = "java/lang/" + call.holder;
  const ValueId result =
      emit_formula(fn, kEntry, find_intrinsic({0, holder, call.name, call.descriptor}).value(), parameters);
  fn.add(kEntry, {Op::Return, Type::Void, {result}});
  EXPECT_TRUE(verify(fn));
  EXPECT_EQ(fn[result].type, type_of(classfile::call_shape(call.descriptor).result));

  std::vector<Bits> values(fn.insts.size());
  const auto argument = [&](const Operation& parameter, const Operands&) {
    return call.arguments[parameter.immediate];
  };
  return execute(fn, values, argument) ? values[result] : kFaults;
}

TEST(Intrinsics, GivesJavasResultsAtTheEdges) {
  const std::pair<Call, std::optional<Bits>> cases[] = {
      {{"Math", "round", "(D)J", {bits_of(0.49999999999999994)}}, 0},
      {{"Math", "round", "(F)I", {bits_of(-2.5F)}}, -2},
      {{"Math", "ceil", "(D)D", {bits_of(-0.5)}}, bits_of(-0.0)},
      {{"Math", "ulp", "(F)F", {bits_of(0.0F)}}, 1},
      {{"Math", "nextDown", "(D)D", {bits_of(0.0)}}, bits_of(-0x1p-1074)},
      {{"Math", "nextAfter", "(FD)F", {bits_of(1.0F), bits_of(1 + 0x1p-40)}}, bits_of(1 + 0x1p-23F)},
      {{"Math", "scalb", "(DI)D", {bits_of(0x1.8p1023), -2097}}, 2},
      {{"Math", "IEEEremainder", "(DD)D", {bits_of(-7.0), bits_of(2.0)}}, bits_of(1.0)},
      {{"Math", "floorMod", "(JI)I", {-7, 3}}, 2},
      {{"StrictMath", "floorDiv", "(II)I", {7, -2}}, -4},
      {{"Math", "floorDiv", "(JJ)J", {7, 0}}, kFaults},
      {{"Math", "addExact", "(II)I", {INT32_MAX, 1}}, kFaults},
      {{"Math", "multiplyExact", "(JI)J", {1LL << 62, -2}}, INT64_MIN},
      {{"Math", "multiplyExact", "(JJ)J", {1LL << 62, 2}}, kFaults},
      {{"Math", "copySign", "(FF)F", {bits_of(2.0F), bits_of(-0.0F)}}, bits_of(-2.0F)},
      {{"Math", "copySign", "(FF)F", {bits_of(2.0F), bits_of(NAN)}}, kFaults},
      {{"Integer", "reverse", "(I)I", {1}}, INT32_MIN},
      {{"Integer", "reverseBytes", "(I)I", {0x01020384}}, static_cast<int32_t>(0x84030201)},
      {{"Integer", "highestOneBit", "(I)I", {0}}, 0},
      {{"Long", "numberOfTrailingZeros", "(J)I", {0}}, 64},
      {{"Long", "rotateRight", "(JI)J", {3, 65}}, INT64_MIN + 1},
      {{"Double", "compare", "(DD)I", {bits_of(-0.0), bits_of(0.0)}}, -1},
      {{"Float", "floatToIntBits", "(F)I", {0xFFC00001}}, 0x7FC00000},
  };
  for (const auto& [call, expected] : cases) EXPECT_EQ(run(call), expected) << call.name << call.descriptor;
}

TEST(Intrinsics, ChecksOnlyAnAngleThatMayBeHuge) {
  const auto checks_cosine_of = [](Type type, double factor) {
    Function fn;
    const Cursor cursor = {fn, fn.add_block(), 0};
    const Term parameter(cursor, fn.add(kEntry, {Op::Param, type}));
    const ValueId angle[] = {(parameter.to(Type::Double) * factor + 1).value(cursor)};
    const ValueId result =
        emit_formula(fn, kEntry, find_intrinsic({0, "java/lang/Math", "cos", "(D)D"}).value(), angle);
    fn.add(kEntry, {Op::Return, Type::Void, {result}});
    optimize(fn);
    return std::ranges::count(fn.insts, Op::Require, &Inst::op);
  };
  EXPECT_EQ(checks_cosine_of(Type::Int, 511), 0);
  EXPECT_EQ(checks_cosine_of(Type::Int, -512), 1);
  EXPECT_EQ(checks_cosine_of(Type::Long, 0x1p-53), 0);
  EXPECT_EQ(checks_cosine_of(Type::Long, 0x1p-20), 1);
  EXPECT_EQ(checks_cosine_of(Type::Float, 0x1p-53), 1);
}

TEST(Intrinsics, LeavesOtherMethodsAlone) {
  const classfile::MemberRef others[] = {{0, "java/lang/StrictMath", "exp", "(D)D"},
                                         {0, "java/lang/Float", "isNaN", "(D)Z"},
                                         {0, "java/lang/Integer", "valueOf", "(Ljava/lang/String;)Ljava/lang/Integer;"},
                                         {0, "my/Math", "floor", "(D)D"}};
  for (const classfile::MemberRef& method : others) EXPECT_FALSE(find_intrinsic(method)) << method.name;
}

}  // namespace
}  // namespace craton::ir
