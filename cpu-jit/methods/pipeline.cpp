#include "cpu-jit/methods/pipeline.hpp"

#include <algorithm>

#include "cpu-jit/core/engine.hpp"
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
  ir::after_step("inline", fn);
  ir::simplify(fn);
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
  if (has_counted_loops) passes += fmt::format(",irce,{},loop-mssa(licm),loop(loop-idiom),loop-vectorize", kTidy);
  return fmt::format("function({},dse,adce,{})", passes, kTidy);
}

// The type of each slot of the arguments. Floating-point values travel as words.
std::vector<std::string> parameters_of(const vm::Method& method) {
  std::vector<std::string> parameters(method.is_static() ? 0 : 1, "ptr");
  classfile::for_each_parameter(method.descriptor, [&](std::string_view descriptor) {
    const ir::Type type = ir::type_of(classfile::type_of(descriptor));
    parameters.push_back(ir::is_floating(type) ? "i64" : type_name(type));
    if (ir::is_wide(type)) parameters.emplace_back("i64");
  });
  return parameters;
}

std::string entry_from_interpreter(const std::string& entry, const std::string& target,
                                   std::span<const std::string> parameters) {
  std::string text = fmt::format("define %outcome @{}(ptr %thread, ptr %slots) nounwind {{\n", entry);
  std::string arguments;
  for (size_t i = 0; i < parameters.size(); ++i) {
    text += fmt::format("  %p{0} = getelementptr i64, ptr %slots, i64 {0}\n  %a{0} = load {1}, ptr %p{0}\n", i,
                        parameters[i]);
    arguments += fmt::format(", {} %a{}", parameters[i], i);
  }
  return text + fmt::format("  %result = tail call %outcome @{}(ptr %thread, ptr null{})\n  ret %outcome %result\n}}\n",
                            target, arguments);
}

}  // namespace

Result<Lowered> lower_unit(Unit unit, const vm::EntryPoint& point) {
  ir::compact(unit.fn);
  if (unit.fn.insts.size() > kMaxLines) return Error{"it is too large"};
  Module module{"%outcome = type {i64, i64}\ndeclare i32 @bcmp(ptr, ptr, i64) nounwind memory(argmem: read)\n",
                optimize(unit),
                {unique_symbol()}};

  // At a loop, the code is its own entry point.
  std::string signature = "ptr %thread, ptr %slots";
  std::string prologue = "  %caller = inttoptr i64 0 to ptr\n";
  if (point.bci == vm::EntryPoint::kMethodStart) {
    const std::vector<std::string> parameters = parameters_of(*point.method);
    module.symbols.push_back(unique_symbol());
    module.text += entry_from_interpreter(module.symbols[0], module.symbols[1], parameters);
    signature = "ptr %thread, ptr %caller";
    for (size_t i = 0; i < parameters.size(); ++i) signature += fmt::format(", {} %a{}", parameters[i], i);
    prologue.clear();
  }
  Lowering lowering(unit, point);
  // Null is an address like any other to Unsafe.
  module.text += fmt::format("define %outcome @{}({}) nounwind null_pointer_is_valid {{\n{}{}}}\n",
                             module.symbols.back(), signature, prologue, lowering.write_body());
  module.text += lowering.write_metadata();
  if (lowering.lines() > kMaxLines) return Error{"it is too large"};
  return Lowered{std::move(module), std::move(lowering.metadata), lowering.lines()};
}

}  // namespace craton::jit
