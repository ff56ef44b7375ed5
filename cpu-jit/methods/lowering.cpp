#include "cpu-jit/methods/lowering.hpp"

#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/methods/scope.hpp"
#include "vm/loader/loader.hpp"

namespace craton::jit {
namespace {

using ir::Type;

// Each attempt learns of objects that escape. What is left after this many is allocated.
constexpr int kMaxAttempts = 5;
constexpr size_t kMaxLines = 40'000;

// Much shorter than LLVM's own pipelines: lowering has inlined and folded already, and time is short.
std::string passes_for(const Unit& unit) {
  constexpr std::string_view kTidy = "instcombine<no-verify-fixpoint>,simplifycfg";
  std::string passes =
      fmt::format("sroa,simplifycfg,early-cse<memssa>,{},jump-threading,correlated-propagation", kTidy);
  if (unit.has_loops) passes += ",loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion)";
  passes += ",gvn";
  if (unit.has_counted_loops) passes += fmt::format(",irce,{},loop-mssa(licm),loop(loop-idiom),loop-vectorize", kTidy);
  return fmt::format("function({},dse,adce,{})", passes, kTidy);
}

std::string slot_address(Unit& unit, size_t slot) {
  return unit.offset("%slots", static_cast<int64_t>(slot * sizeof(vm::Slot)));
}

// A frame keeps its class loaded, and the collector sees only the C++ stack of compiled code.
void hold_loader(Unit& unit, const vm::Class& holder) {
  if (holder.mortal_loader == nullptr) return;
  unit.out.line("store volatile ptr {}, ptr {}", address_of(holder.mortal_loader), unit.allocate_local("ptr"));
}

// At a loop, the code is its own entry point.
Ref lower_from_loop(Unit& unit, vm::Method& method, const Body& body) {
  std::vector<Ref> slots(method.frame_slots);
  const auto receive = [&](size_t slot, Type type) {
    return unit.make(type, unit.load(type_name(type), slot_address(unit, slot), {}));
  };
  for (const ir::Inst& inst : body.fn.insts) {
    if (inst.op == ir::Op::Param) slots[inst.immediate] = receive(inst.immediate, inst.type);
  }
  Ref locked = nullptr;
  if (method.is(classfile::kSynchronized)) {
    locked =
        unit.make({.type = Type::Ref, .text = receive(method.frame_slots - 1, Type::Ref)->text, .is_non_null = true});
  }
  const vm::Insn* header = method.translation.load()->body_of_label(unit.strategy.point->bci);
  const Ref awaited = receive_awaited_loops(unit, method, body);
  unit.flow.state = unit.make_state({nullptr, &method, header, vm::Exit::Kind::At, slots, locked, awaited});
  return Scope(unit, method, body, nullptr, nullptr).run(slots, locked, awaited);
}

// `parameters` gets the function's own, after the first two. Floating-point values travel as words.
Ref lower_from_start(Unit& unit, vm::Method& method, const Body& body, std::vector<std::string>& parameters) {
  std::vector<Ref> slots;
  if (!method.is_static()) {
    parameters.emplace_back("ptr");
    vm::Class* bound = method.holder->is_interface() ? nullptr : method.holder;
    slots.push_back(unit.make({.type = Type::Ref,
                               .text = "%a0",
                               .bound = bound,
                               .is_exact = bound != nullptr && has_no_subtypes(*bound),
                               .is_non_null = true}));
  }
  classfile::for_each_parameter(method.descriptor, [&](std::string_view descriptor) {
    const Type type = ir::type_of(classfile::type_of(descriptor));
    const std::string name = fmt::format("%a{}", slots.size());
    parameters.push_back(ir::is_floating(type) ? "i64" : type_name(type));
    slots.push_back(unit.typed(ir::is_floating(type) ? unit.from_word(type, name) : name, *method.holder, descriptor));
    if (!ir::is_wide(type)) return;
    parameters.emplace_back("i64");
    slots.push_back(nullptr);
  });
  const vm::Translation& code = *method.translation;
  const vm::Insn* start = method.is(classfile::kSynchronized) ? code.lock_instruction() : code.body_of_label(0);
  unit.flow.state = unit.make_state({nullptr, &method, start, vm::Exit::Kind::At, slots, nullptr});
  return Scope(unit, method, body, nullptr, nullptr).run(slots);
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

Lowered assemble(Unit& unit, Ref result, bool starts_at_loop, std::span<const std::string> parameters) {
  if (unit.is_reachable) {
    const std::string word = result != nullptr ? unit.to_word(result) : "0";
    unit.out.line("ret %outcome {}", unit.out.value("insertvalue %outcome zeroinitializer, i64 {}, 0", word));
  }
  Module module{"%outcome = type {i64, i64}\ndeclare i32 @bcmp(ptr, ptr, i64) nounwind memory(argmem: read)\n",
                passes_for(unit),
                {unique_symbol()}};
  std::string signature = "ptr %thread, ptr %slots";
  std::string prologue = "  %caller = inttoptr i64 0 to ptr\n";
  if (!starts_at_loop) {
    module.symbols.push_back(unique_symbol());
    module.text += entry_from_interpreter(module.symbols[0], module.symbols[1], parameters);
    signature = "ptr %thread, ptr %caller";
    for (size_t i = 0; i < parameters.size(); ++i) signature += fmt::format(", {} %a{}", parameters[i], i);
    prologue.clear();
  }
  // Null is an address like any other to Unsafe.
  module.text += fmt::format("define %outcome @{}({}) nounwind null_pointer_is_valid {{\n{}{}}}\n",
                             module.symbols.back(), signature, prologue, unit.finish_body());
  module.text += unit.finish_metadata();
  return {std::move(module), std::move(unit.metadata), unit.out.lines()};
}

}  // namespace

Result<Lowered> lower_entry_point(Strategy& strategy) try {
  vm::Method& method = *strategy.point->method;
  if (method.holder->loader->is_unloaded()) return Error{"its class has been unloaded"};
  const bool starts_at_loop = strategy.point->bci != vm::EntryPoint::kMethodStart;
  const std::unique_ptr<Body> body =
      build_body(method, starts_at_loop ? std::optional<uint32_t>(strategy.point->bci) : std::nullopt);
  if (body == nullptr || method.frame_slots >= vm::kMaxDeoptimizedSlots / 2)
    return Error{"only the interpreter can run it"};

  for (int attempt = 1;; ++attempt) {
    strategy.virtualizes = attempt < kMaxAttempts;
    Unit unit(strategy);
    hold_loader(unit, *method.holder);
    std::vector<std::string> parameters;
    const Ref result =
        starts_at_loop ? lower_from_loop(unit, method, *body) : lower_from_start(unit, method, *body, parameters);
    Lowered lowered = assemble(unit, result, starts_at_loop, parameters);
    if (lowered.lines > kMaxLines) return Error{"it is too large"};
    if (!unit.found_escape) return lowered;
  }
} catch (const std::logic_error& error) {
  return Error{error.what()};
}

}  // namespace craton::jit
