#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <set>

#include "ir/build/builder.hpp"
#include "ir/core/printer.hpp"
#include "ir/core/verifier.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/induction.hpp"
#include "loops/schedule.hpp"
#include "support/log.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/step_goldens.hpp"
#include "tests/ir/classes.hpp"

namespace craton::ir {
namespace {

std::string problem_of(const Function& fn) {
  const Result<void> verified = verify(fn);
  return verified ? "" : verified.error().message;
}

Function built(const std::string& owner, std::string_view method) {
  const harness::OwnedClass file = harness::compiled_class("ir", owner);
  return *build_function(*file, harness::method_of(*file, method));
}

Function without_states(Function fn) {
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    if (fn[value].op == Op::State) fn.erase(value);
  }
  return fn;
}

void check_golden(const std::string& name, void (*transform)(Function&)) {
  std::string text;
  const harness::OwnedClass file = harness::compiled_class("ir", name);
  for (const classfile::MethodInfo& method : file->methods) {
    if (method.name == "<init>") continue;
    Function fn = *build_function(*file, method);
    transform(fn);
    EXPECT_EQ(problem_of(fn), "") << method.name;
    text += fmt::format("{}== {}\n{}", text.empty() ? "" : "\n", method.name, print(fn));
  }
  harness::expect_golden("tests/ir/java/" + name + ".ir", text);
}

TEST(Golden, Built) { check_golden("Built", compact); }
TEST(Golden, Optimized) { check_golden("Optimized", optimize); }

TEST(Golden, EachPass) {
  const std::pair<const char*, std::vector<const char*>> cases[] = {
      {"folds", {"simplify_values", "remove_dead_code"}},
      {"selects", {"simplify_branches"}},
      {"hoists", {"hoist_invariants"}},
      {"joinsLatches", {"canonicalize_loops"}},
      {"countsAndDoesNothingElse", {"replace_exit_values", "remove_empty_loops"}},
      {"leavesFromTheMiddle", {"keep_loops_together"}},
      {"knowsWhichWayItGoes", {"remove_trivial_phis"}}};
  std::vector<std::string> printed;
  set_log_sink([&](LogLevel, std::string_view, std::string_view message) { printed.emplace_back(message); });
  print_steps_of("*");
  for (const auto& [method, steps] : cases) {
    const CurrentMethod current(method);
    Function fn = without_states(built("Optimized", method));
    after_step("build", fn);
    optimize(fn);
    if (step("replace_exit_values", fn, replace_exit_values)) optimize(fn);
    step("remove_empty_loops", fn, remove_empty_loops);
    for (const char* name : steps) harness::expect_step_golden(printed, method, name, "tests/ir/golden");
  }
  print_steps_of("");
  set_log_sink({});
}

// What `optimize` promises of the shape of a function.
bool is_canonical(const Function& fn) {
  const Loops loops(fn, Dominators(fn));
  const auto is_tidy = [&](const Loop& loop) {
    const auto [first, last] = std::ranges::minmax(loop.blocks);
    return loop.preheader != kNoBlock && loop.latches.size() == 1 && last - first + 1 == loop.blocks.size();
  };
  const auto has_critical_edge = [&](const Block& block) {
    return block.successors.size() > 1 &&
           std::ranges::any_of(block.successors, [&](BlockId next) { return fn.blocks[next].predecessors.size() > 1; });
  };
  return std::ranges::all_of(loops.all(), is_tidy) && std::ranges::none_of(fn.blocks, has_critical_edge);
}

TEST(Schedule, TilesCoverEachPointOnceInWholeSteps) {
  const Tiling::Sizes trips = {7, 37, 5};
  Schedule schedule(3);
  schedule.move_innermost(1);
  schedule.step = {4, 16, 1};
  for (const int64_t wanted : {1, 3, 11, 1000}) {
    const Tiling tiling(trips, schedule, wanted);
    int64_t points = 0;
    std::set<std::array<uint32_t, 3>> corners;
    for (int64_t i = 0; i < tiling.count(); ++i) {
      const auto [begin, end] = tiling[i];
      EXPECT_TRUE(corners.insert(begin).second && begin[0] % 4 == 0 && begin[1] % 16 == 0);
      points += int64_t{end[0] - begin[0]} * (end[1] - begin[1]) * (end[2] - begin[2]);
    }
    EXPECT_EQ(points, 7 * 37 * 5);
  }
  EXPECT_EQ(Tiling(trips, schedule, 1000).count(), 2 * 3 * 5);
}

// out[row] = in[column] + row
TEST(Schedule, JammedRowsShareWhatDoesNotDependOnThem) {
  Function fn;
  fn.add_block();
  const auto add = [&](Op op, Type type, std::vector<ValueId> operands, int64_t immediate) {
    return fn.add(kEntry, {op, type, std::move(operands), immediate});
  };
  constexpr auto kInts = static_cast<int64_t>(Element::Int);
  const ValueId row = add(Op::GridIndex, Type::Int, {}, 0);
  const ValueId column = add(Op::GridIndex, Type::Int, {}, 1);
  const ValueId loaded = add(Op::Load, Type::Int, {add(Op::Array, Type::Ref, {}, 0), column}, kInts);
  add(Op::Store, Type::Void, {add(Op::Array, Type::Ref, {}, 1), row, add(Op::Add, Type::Int, {loaded, row}, 0)}, kInts);
  add(Op::Return, Type::Void, {}, 0);
  ASSERT_TRUE(can_jam(fn, 0));

  Function checked = fn;
  checked.add(kEntry, {Op::CheckZero, Type::Void, {loaded}});
  EXPECT_FALSE(can_jam(checked, 0));

  unroll_and_jam(fn, 0, 3);
  EXPECT_EQ(problem_of(fn), "");
  EXPECT_EQ(std::ranges::count(fn.insts, Op::Load, &Inst::op), 1);
  EXPECT_EQ(std::ranges::count(fn.insts, Op::Store, &Inst::op), 3);
}

TEST(Jdk, MethodsTranslateAndOptimize) {
  CRATON_USE_JDK(17);
  int methods = 0;
  for (const char* package : {"java/math/", "java/util/concurrent/", "java/util/regex/", "java/lang/S", "java/io/"}) {
    harness::for_each_jdk_method(package, [&](const classfile::ClassFile& file, const classfile::MethodInfo& method) {
      Result<Function> fn = build_function(file, method);
      ASSERT_TRUE(fn) << file.name << "." << method.name << ": " << fn.error().message;
      optimize(*fn);
      ASSERT_EQ(problem_of(*fn), "") << file.name << "." << method.name;
      ASSERT_TRUE(is_canonical(*fn)) << file.name << "." << method.name << "\n" << print(*fn);
      ++methods;
    });
  }
  EXPECT_GT(methods, 5000);
}

TEST(Builder, RefusesBadCode) {
  const std::pair<const char*, const char*> cases[] = {
      {"iadd, return", "its bytecode does not verify"},
      {"iload 3, return", "its bytecode does not verify"},
      {"repeat 9 iconst_0, return", "its bytecode does not verify"},
      {"L:, iconst_0, goto @L", "its bytecode does not verify"},
      {"getstatic int:1, return", "its bytecode does not verify"},
      {"fconst_0, iconst_0, iadd, return", "add in b1, at bci 2, has the wrong types"},
      {"iload 200, return", "a local is out of range"},
      {"iconst_0, pop", "control runs off the end of its code"},
      {"jsr @L, return, L:, astore_0, ret 0", "it uses jsr and ret"},
  };
  for (const auto& [code, message] : cases) {
    const harness::OwnedClass file = harness::assembled_class(fmt::format("class T, method m ()V static, {}", code));
    const Result<Function> fn = build_function(*file, file->methods[0]);
    EXPECT_EQ(fn ? "built" : fn.error().message, message) << code;
  }
}

TEST(Builder, ComparesThreeWaysWithoutABranch) {
  for (const auto& [code, result] : {std::pair{"fconst_0, fconst_0, fdiv, fconst_1, fcmpl", -1},
                                     {"fconst_0, fconst_0, fdiv, fconst_1, fcmpg", 1},
                                     {"dconst_1, dconst_1, dcmpg", 0},
                                     {"lconst_0, lconst_1, lcmp", -1}}) {
    const harness::OwnedClass file =
        harness::assembled_class(fmt::format("class T, method m ()I static, {}, ireturn", code));
    Function fn = *build_function(*file, file->methods[0]);
    optimize(fn);
    EXPECT_EQ(print(fn), fmt::format("b0:\n  return {}\n", result)) << code;
  }
}

TEST(Verifier, NamesEachKindOfDamage) {
  const auto first = [](const Function& fn, Op op) -> ValueId {
    return std::ranges::find(fn.insts, op, &Inst::op) - fn.insts.begin();
  };
  const std::pair<std::function<void(Function&)>, const char*> cases[] = {
      {[&](Function& fn) { fn.erase(first(fn, Op::Return)); }, "has no terminator"},
      {[&](Function& fn) { fn.erase(first(fn, Op::Load)); }, "uses a value that does not exist"},
      {[&](Function& fn) { fn[first(fn, Op::Return)].operands = {first(fn, Op::Load)}; }, "before its definition"},
      {[&](Function& fn) { fn[first(fn, Op::Phi)].operands.pop_back(); }, "has the wrong number of operands"},
      {[&](Function& fn) { fn[first(fn, Op::Load)].type = Type::Long; }, "has the wrong types"},
      {[&](Function& fn) { fn.blocks[1].predecessors.clear(); }, "is not listed once by its successor"},
      {[&](Function& fn) { fn.add(fn.add_block(), {Op::Return}); }, "a block is unreachable"},
  };
  for (const auto& [damage, message] : cases) {
    Function fn = built("Built", "sum");
    damage(fn);
    EXPECT_TRUE(problem_of(fn).ends_with(message)) << problem_of(fn) << " is not: " << message;
  }
}

TEST(Induction, FindsACounterOnlyWithAnInvariantBound) {
  for (const auto& [method, counted] :
       {std::pair{"hoists", true}, {"joinsLatches", true}, {"keepsALoadThatTheLoopMayChange", false}}) {
    Function fn = built("Optimized", method);
    optimize(fn);
    const Dominators dominators(fn);
    const std::optional<CountedLoop> loop = find_counted_loop(fn, dominators, Loops(fn, dominators), 0);
    ASSERT_EQ(loop.has_value(), counted) << method;
    if (!loop) continue;
    EXPECT_EQ(loop->condition, Condition::Lt);
    EXPECT_EQ(fn.constant(loop->counter.step), 1);
  }
}

// A method's name says whether its inner loop may go.
TEST(Induction, RemovesOnlyLoopsThatEndAndDoNothing) {
  const harness::OwnedClass file = harness::compiled_class("ir", "EmptyLoops");
  for (const classfile::MethodInfo& method : file->methods) {
    if (method.name == "<init>") continue;
    Function fn = without_states(*build_function(*file, method));
    optimize(fn);
    EXPECT_EQ(remove_empty_loops(fn), method.name.starts_with("goes")) << method.name;
    optimize(fn);
    EXPECT_EQ(problem_of(fn), "") << method.name;
    EXPECT_EQ(Loops(fn, Dominators(fn)).all().size(), method.name.starts_with("goes") ? 1 : 2) << method.name;
  }
}

TEST(Evaluate, FollowsJavaInTheCorners) {
  using enum Type;
  const struct {
    Operation operation;
    std::vector<Bits> operands;
    Bits result;
  } cases[] = {
      {{Op::Add, Int, Int}, {INT32_MAX, 1}, INT32_MIN},
      {{Op::Div, Int, Int}, {INT32_MIN, -1}, INT32_MIN},
      {{Op::Div, Long, Long}, {INT64_MIN, -1}, INT64_MIN},
      {{Op::Rem, Long, Long}, {INT64_MIN, -1}, 0},
      {{Op::Rem, Int, Int}, {-7, 2}, -1},
      {{Op::Abs, Int, Int}, {INT32_MIN}, INT32_MIN},
      {{Op::Shl, Int, Int}, {1, 33}, 2},
      {{Op::Shr, Long, Long}, {-8, 65}, -4},
      {{Op::Ushr, Int, Int}, {-1, 28}, 15},
      {{Op::Ushr, Int, Int}, {-1, 32}, -1},
      {{Op::Narrow, Int, Int, 'C'}, {-1}, 65535},
      {{Op::Narrow, Int, Int, 'B'}, {200}, -56},
      {{Op::Convert, Int, Float}, {bits_of(NAN)}, 0},
      {{Op::Convert, Int, Double}, {bits_of(-1e30)}, INT32_MIN},
      {{Op::Convert, Long, Float}, {bits_of(0x1p63F)}, INT64_MAX},
      {{Op::Convert, Float, Long}, {(1LL << 60) + (1LL << 36) + 1}, bits_of(0x1.000002p60F)},
      {{Op::Min, Float, Float}, {bits_of(0.0F), bits_of(-0.0F)}, bits_of(-0.0F)},
      {{Op::Max, Double, Double}, {bits_of(-0.0), bits_of(0.0)}, bits_of(0.0)},
      {{Op::Max, Float, Float}, {bits_of(1.0F), bits_of(NAN)}, bits_of(NAN)},
      {{Op::Rem, Double, Double}, {bits_of(-5.5), bits_of(2.0)}, bits_of(-1.5)},
      {{Op::Compare, Bool, Float, static_cast<int64_t>(Condition::Ge)}, {bits_of(NAN), 0}, 0},
      {{Op::Compare, Bool, Float, static_cast<int64_t>(Condition::Eq)}, {bits_of(-0.0F), 0}, 1},
  };
  for (const auto& [operation, operands, result] : cases) {
    EXPECT_EQ(evaluate(operation, operands), result) << info(operation.op).text << " " << operands[0];
  }
}

}  // namespace
}  // namespace craton::ir
