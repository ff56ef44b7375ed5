#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "vm/verifier/method.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::Instruction;
using classfile::Opcode;

// A subroutine that control is inside on every path.
struct Activation {
  uint32_t entry;
  std::vector<bool> written;  // The locals that it may have changed so far; none past the end.

  bool wrote(size_t local) const { return local < written.size() && written[local]; }

  // Returns whether that is news.
  bool note_write(size_t local) {
    if (wrote(local)) return false;
    if (local >= written.size()) written.resize(local + 1);
    return written[local] = true;
  }
  bool note_writes(const Activation& other) {
    bool changed = false;
    for (size_t local = 0; local < other.written.size(); ++local) changed |= other.written[local] && note_write(local);
    return changed;
  }
};

struct State {
  Frame frame;
  std::vector<Activation> activations;

  const Activation* find(uint32_t entry) const {
    const auto found = std::ranges::find(activations, entry, &Activation::entry);
    return found == activations.end() ? nullptr : &*found;
  }
  // What copying or merging the activations costs.
  size_t activation_steps() const {
    size_t steps = activations.size() * (activations.size() + sizeof(Activation));
    for (const Activation& activation : activations) steps += activation.written.size();
    return steps;
  }
};

struct Subroutine {
  std::vector<uint32_t> calls;
  std::optional<uint32_t> ret;
};

// Iterates to a fixed point, keeping a state only where control joins and at each jsr and ret.
class TypeInference {
 public:
  explicit TypeInference(Method& method)
      : method_(method), types_(method.types), joins_(method.size()), try_starts_(method.size()) {
    for (uint32_t bci = 0; bci < method.size();) {
      const Instruction instruction = method.decode(bci);
      method.for_each_target(instruction, [&](uint32_t target) { joins_[target] = true; });
      if (instruction.opcode == Opcode::Jsr) subroutines_[instruction.target].calls.push_back(bci);
      if (instruction.opcode == Opcode::Jsr || instruction.opcode == Opcode::Ret) joins_[bci] = true;
      bci = instruction.next;
    }
    for (const classfile::ExceptionHandler& handler : method.code.handlers) {
      joins_[handler.handler] = true;
      try_starts_[handler.start] = true;
    }
  }

  std::map<uint32_t, int32_t> run() {
    flow_to(0, {entry_frame(method_), {}});
    while (!pending_.empty()) run_block(pending_.extract(pending_.begin()).value());
    return std::move(depths_after_calls_);
  }

 private:
  void run_block(uint32_t bci) {
    State state = states_.at(bci);
    method_.budget.spend(state.frame.slots() + state.activation_steps());
    for (bool locals_changed = true;;) {
      method_.at = bci;
      const Instruction instruction = method_.decode(bci);
      if (locals_changed || try_starts_[bci]) flow_to_handlers(bci, state);
      if (execute(method_, instruction, state.frame)) flow_to_handlers(bci, state);
      if (is_store(instruction.opcode)) note_store(instruction, state);
      locals_changed = is_store(instruction.opcode) || instruction.opcode == Opcode::New;

      if (instruction.opcode == Opcode::Jsr) return call(instruction, state);
      if (instruction.opcode == Opcode::Ret) return leave(instruction, state);
      method_.for_each_target(instruction, [&](uint32_t target) { flow_to(target, state); });
      if (!falls_through(instruction.opcode)) return;
      bci = after(instruction);
      if (joins_[bci]) return flow_to(bci, state);
    }
  }

  uint32_t after(const Instruction& instruction) const {
    if (instruction.next == method_.size()) reject("Control falls off the end of the code");
    return instruction.next;
  }

  void note_store(const Instruction& store, State& state) {
    method_.budget.spend(state.activations.size());
    for (Activation& activation : state.activations) {
      if (store.index >= activation.written.size()) method_.budget.keep((store.index - activation.written.size()) / 8);
      for (int slot = 0; slot < info(store.opcode).pops; ++slot) activation.note_write(store.index + slot);
    }
  }

  void call(const Instruction& jsr, State& state) {
    const auto entry = static_cast<uint32_t>(jsr.target);
    if (state.find(entry) != nullptr) reject("The subroutine at offset {} calls itself", entry);
    state.activations.push_back({entry, {}});
    flow_to(entry, state);
    if (const std::optional<uint32_t> ret = subroutines_.at(entry).ret) pending_.insert(*ret);
  }

  void leave(const Instruction& ret, const State& state) {
    const uint32_t entry = state.frame.local(ret.index).id;
    const Activation* activation = state.find(entry);
    if (activation == nullptr) reject("Control may not be inside the subroutine at offset {}", entry);
    Subroutine& subroutine = subroutines_.at(entry);
    if (subroutine.ret.value_or(ret.bci) != ret.bci) reject("The subroutine at offset {} has more than one ret", entry);
    subroutine.ret = ret.bci;
    method_.budget.spend(subroutine.calls.size() * kStepsPerEdge);
    for (const uint32_t call : subroutine.calls) {
      const auto caller = states_.find(call);
      if (caller == states_.end()) continue;
      depths_after_calls_[call] = static_cast<int32_t>(state.frame.stack.size());
      flow_to(after(method_.decode(call)), resume(caller->second, state.frame, *activation));
    }
  }

  // The state after a jsr: a local that the subroutine left alone has the type that it had at this particular call.
  State resume(const State& caller, const Frame& at_ret, const Activation& callee) {
    method_.budget.spend(caller.frame.slots() + caller.activations.size() * callee.written.size());
    State resumed{at_ret, caller.activations};
    std::vector<Slot>& locals = resumed.frame.locals;
    locals.resize(std::max(locals.size(), caller.frame.locals.size()));
    for (size_t i = 0; i < locals.size(); ++i) {
      const Slot before = caller.frame.local(i);
      // A constructor call changes a local with no store.
      if (callee.wrote(i) || before.is_uninitialized()) continue;
      locals[i] = before.is_wide() && callee.wrote(i + 1) ? kTop : before;
    }
    for (Activation& outer : resumed.activations) outer.note_writes(callee);
    return resumed;
  }

  void flow_to_handlers(uint32_t bci, const State& state) {
    method_.budget.spend(method_.code.handlers.size());
    for (const classfile::ExceptionHandler& handler : method_.code.handlers) {
      if (!covers(handler, bci)) continue;
      if (method_.code.max_stack == 0) reject("The operand stack exceeds max_stack");
      const Slot caught = method_.caught_by(handler);
      flow_to(handler.handler, state, {&caught, 1});
    }
  }

  void flow_to(uint32_t bci, const State& state) { flow_to(bci, state, state.frame.stack); }

  void flow_to(uint32_t bci, const State& state, std::span<const Slot> stack) {
    const auto [found, first_time] = states_.try_emplace(bci);
    State& known = found->second;
    if (first_time) {
      method_.budget.keep(state.frame.bytes() + state.activation_steps());
      known = {{state.frame.locals, {stack.begin(), stack.end()}, state.frame.this_uninitialized}, state.activations};
      pending_.insert(bci);
      return;
    }
    method_.budget.spend(kStepsPerEdge + known.frame.slots() + known.activation_steps() + state.activation_steps());
    bool changed = merge_stack(bci, known.frame.stack, stack);
    changed |= merge_locals(known.frame, state.frame);
    changed |= merge_activations(known, state);
    if (changed) pending_.insert(bci);
  }

  bool merge_stack(uint32_t bci, std::vector<Slot>& known, std::span<const Slot> stack) {
    if (known.size() != stack.size()) {
      reject("Offset {} is reached with stacks of {} and {} slots", bci, known.size(), stack.size());
    }
    bool changed = false;
    for (size_t i = 0; i < stack.size(); ++i) {
      if (known[i] == stack[i]) continue;
      const Slot merged = types_.merge(known[i], stack[i]);
      if (merged == kTop) {
        reject("Offset {} is reached with both {} and {} in stack slot {}", bci, types_.describe(known[i]),
               types_.describe(stack[i]), i);
      }
      changed |= std::exchange(known[i], merged) != merged;
    }
    return changed;
  }

  bool merge_locals(Frame& known, const Frame& frame) {
    bool changed = frame.this_uninitialized && !std::exchange(known.this_uninitialized, true);
    for (size_t i = 0; i < known.locals.size(); ++i) {
      const Slot merged = types_.merge(known.locals[i], frame.local(i));
      changed |= std::exchange(known.locals[i], merged) != merged;
    }
    return changed;
  }

  bool merge_activations(State& known, const State& state) {
    auto ended = [&](const Activation& activation) { return state.find(activation.entry) == nullptr; };
    bool changed = std::erase_if(known.activations, ended) != 0;
    for (Activation& activation : known.activations) changed |= activation.note_writes(*state.find(activation.entry));
    return changed;
  }

  Method& method_;
  Types& types_;
  std::vector<bool> joins_;
  std::vector<bool> try_starts_;
  std::map<uint32_t, Subroutine> subroutines_;  // By entry.
  std::map<uint32_t, State> states_;
  std::set<uint32_t> pending_;
  std::map<uint32_t, int32_t> depths_after_calls_;
};

}  // namespace

std::map<uint32_t, int32_t> infer_types(Method& method) { return TypeInference(method).run(); }

}  // namespace craton::vm::verifier
