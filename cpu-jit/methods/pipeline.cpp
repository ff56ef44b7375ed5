#include "cpu-jit/methods/pipeline.hpp"

#include <algorithm>

#include "classfile/members.hpp"
#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/methods/back/lowering.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/polls.hpp"
#include "loops/predication.hpp"

namespace craton::jit {
namespace {

constexpr size_t kMaxLines = 40'000;

// Returns LLVM's passes, which are far fewer than in its own pipelines: much has been done here, and time is short.
std::string optimize(Unit& unit) {
  ir::Function& fn = unit.fn;
  simplify_unit(unit);
  const bool has_loops = std::ranges::count(fn.insts, ir::Op::Poll, &ir::Inst::op) != 0;
  bool has_counted_loops = false;
  if (has_loops) {
    ir::step("predicate_loops", fn, [&](ir::Function&) { ir::predicate_loops(fn, unit.loops); });
    has_counted_loops = ir::step("place_polls", fn, [&](ir::Function&) { return ir::place_polls(fn, unit.loops); });
    ir::step("simplify_values", fn, ir::simplify_values);
    ir::step("remove_dead_code", fn, ir::remove_dead_code);
  }

  constexpr std::string_view kTidy = "instcombine<no-verify-fixpoint>,simplifycfg";
  std::string passes = fmt::format("simplifycfg,early-cse<memssa>,{},jump-threading,correlated-propagation", kTidy);
  if (has_loops) passes += ",loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion)";
  passes += ",gvn";
  if (has_counted_loops) {
    passes += fmt::format(",irce,{},loop-mssa(licm),loop(loop-idiom),loop-vectorize", kTidy);
    passes += ",loop-unroll<O2;runtime;partial;no-peeling;no-upperbound>";
  }
  return fmt::format("function({},dse,adce,{})", passes, kTidy);
}

// Defines the module's first symbol, which the interpreter calls, as a call of its second. Returns the parameters of
// that, one for each slot of the arguments. Floating-point values travel as words.
std::string add_entry_from_interpreter(Module& module, const vm::Method& method) {
  module.text += fmt::format("define %outcome @{}(ptr %thread, ptr %slots) nounwind {{\n", module.symbols[0]);
  std::string parameters;
  for (size_t i = 0; const std::string_view descriptor : classfile::argument_slots(*method.info)) {
    const ir::Type type = ir::type_of(classfile::type_of(descriptor));
    const std::string name = type == ir::Type::Int || type == ir::Type::Ref ? type_name(type) : "i64";
    module.text +=
        fmt::format("  %p{0} = getelementptr i64, ptr %slots, i64 {0}\n  %a{0} = load {1}, ptr %p{0}\n", i, name);
    parameters += fmt::format(", {} %a{}", name, i++);
  }
  module.text += fmt::format("  %result = call %outcome @{}(ptr %thread, ptr null{}) {}\n  ret %outcome %result\n}}\n",
                             module.symbols[1], parameters, kSavesNothing);
  return parameters;
}

}  // namespace

Result<Lowered> lower_unit(Unit unit) {
  ir::compact(unit.fn);
  if (unit.fn.insts.size() > kMaxLines) return Error{"it is too large"};
  Module module{"%outcome = type {i64, i64}\ndeclare i32 @bcmp(ptr, ptr, i64) nounwind memory(argmem: read)\n",
                optimize(unit),
                {unique_symbol()}};

  // At a loop, the code is its own entry point.
  std::string signature = "ptr %thread, ptr %slots";
  std::string prologue = "  %caller = inttoptr i64 0 to ptr\n";
  if (!unit.starts_at_loop()) {
    module.symbols.push_back(unique_symbol());
    signature = "ptr %thread, ptr %caller" + add_entry_from_interpreter(module, *unit.code->point.method);
    prologue.clear();
  }
  Lowering lowering(unit);
  // Null is an address like any other to Unsafe. A realigned frame would be reached through rbp, which no callee saves.
  constexpr std::string_view kAttributes = R"(nounwind null_pointer_is_valid "no-realign-stack")";
  module.text += fmt::format("define %outcome @{}({}) {} {} {{\n{}{}", module.symbols.back(), signature, kAttributes,
                             unit.starts_at_loop() ? "" : kSavesNothing, prologue, lowering.write_body());
  if (lowering.lines() > kMaxLines) return Error{"it is too large"};
  return Lowered{std::move(module), lowering.lines()};
}

}  // namespace craton::jit
