// The frames that the interpreter gets at an exit.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "cpu-jit/methods/front/translator.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;
using ExitKind = vm::Exit::Kind;

constexpr size_t kMostBlocksToGuessFor = 64;

// Says where an exit finds each value, and gathers the words that it must store.
class ExitBuilder {
 public:
  ExitBuilder(Code& code, Heap& heap, vm::Exit& exit) : code_(code), heap_(heap), exit_(exit) {}

  vm::ValueSource source_of(const Value& value) {
    if (value.type == Type::Void) return {};
    if (is_vector(value)) return {vm::ValueSource::Kind::Object, index_of_vector(value.cases[0])};
    if (!value.cases.empty()) return {vm::ValueSource::Kind::Object, index_of(value.cases[0])};
    if (const std::optional<ir::Bits> bits = code_.fn.constant(value.id))
      return {vm::ValueSource::Kind::Constant, static_cast<uint64_t>(*bits)};
    return {vm::ValueSource::Kind::Word, word_of(value)};
  }

  std::vector<ValueId> words;
  std::vector<ValueId> arrays;

 private:
  size_t word_of(const Value& value) {
    const size_t word = std::ranges::find(words, value.id) - words.begin();
    if (word < words.size()) return word;
    words.push_back(value.id);
    const vm::Class* bound = bound_of(value);
    const bool may_be_array =
        bound == nullptr || bound->is_array() || (bound->super == nullptr && !value.facts.is_exact);
    if (value.type == Type::Ref && may_be_array) arrays.push_back(value.id);
    return word;
  }

  // Objects may refer to each other, so each has its place before its fields are described.
  size_t index_of(const ir::Referent& object) {
    const auto [place, is_new] = indices_.try_emplace({object.kind, object.id}, exit_.objects.size());
    const size_t index = place->second;
    if (!is_new) return index;
    exit_.objects.emplace_back();
    vm::ObjectImage image = {&class_of(object.klass), {}, source_of(heap_.locks_of(object.id))};
    const std::vector<Value> parts = heap_.parts_of(object);
    image.length = static_cast<int32_t>(parts.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      const vm::Field* field = image.klass->is_array() ? nullptr : &field_of(heap_.fields_of(object.klass)[i]);
      image.parts.emplace_back(field, source_of(parts[i]));
    }
    exit_.objects[index] = std::move(image);
    return index;
  }

  // The state has the vector once for each word of its array.
  size_t index_of_vector(const ir::Referent& vector) {
    const ir::Lanes lanes = ir::lanes_of(vector);
    const auto [array, is_new] = indices_.try_emplace({vector.kind, vector.number}, exit_.objects.size());
    if (is_new) {
      vm::ObjectImage& image =
          exit_.objects.emplace_back(vm::ObjectImage{&Vectors::payload_class(lanes), {}, {}, lanes.count});
      for (int i = 0; i < lanes.words(); ++i) {
        image.parts.emplace_back(nullptr, vm::ValueSource{vm::ValueSource::Kind::Word, words.size()});
        words.push_back(vector.number);
      }
    }
    const vm::ValueSource payload = {vm::ValueSource::Kind::Object, array->second};
    exit_.objects.push_back({&class_of(vector.klass), {{&Vectors::payload_field(), payload}}, {}});
    return exit_.objects.size() - 1;
  }

  Code& code_;
  Heap& heap_;
  vm::Exit& exit_;
  std::map<std::pair<ir::Referent::Kind, uint32_t>, size_t> indices_;  // Of the exit's objects, by site or by value.
};

}  // namespace

// A new state is taken only where the last one no longer holds.
void Translator::note_state(const ir::Inst& state) {
  if (code_.flow.state != ir::kNoValue) return;
  const ir::Function& fn = top_->body.fn;
  const uint32_t bci = state.position.bci;
  Resumption resumption = {translation().body_of_label(bci), ExitKind::At, slots_of(*top_, state)};
  if (state.op == Op::StateAfter) {
    resumption.ip = &insn();
    resumption.kind = fn[top_->current - 1].type != Type::Void ? ExitKind::AfterResult : ExitKind::After;
  }
  const std::vector<ValueId>& written = code_.fn.blocks[code_.flow.block].insts;
  const bool has_blocked = !written.empty() && code_.fn[written.back()].op == Op::Lock;
  const State made = make_state(std::move(resumption));
  code_.flow.state = made.id;
  if (has_blocked) keep_alive(made);
  if (state.op == Op::State && top_->body.is_header(state.block)) poll(state);
  if (strategy_.stresses_exits) stress_exit();
}

[[gnu::no_sanitize("thread")]] void Translator::poll(const ir::Inst& state) {
  code_.emit(Op::Poll, Type::Void, {}, std::ssize(loops_));
  ir::LoopProfile& profile =
      loops_.emplace_back(ir::LoopProfile{.usual_trips = INFINITY, .is_early = strategy_.is_early});
  vm::EntryPoint* const point = translation().loop_entry(state.position.bci);
  if (point == nullptr) return;
  const std::atomic<bool>& has_failed = point->has_failed_predicate;
  profile.has_run_long = &point->has_run_long;
  const ir::Body& body = top_->body;
  const ir::Inst& test = body.fn.terminator(state.block);
  const ir::LoopId loop = body.loops.innermost(state.block);
  if (loop == ir::kNoLoop) return;
  // An iteration skips most of a loop with many blocks, such as an interpreter's, and compiling that again takes long.
  profile.is_early &= body.loops[loop].blocks.size() <= kMostBlocksToGuessFor;
  // An outer loop has little to gain, and the middle one of a triangular nest fails its checks when it makes no trip.
  if (strategy_.prunes && !has_failed && body.loops[loop].children.empty()) profile.has_failed = &has_failed;

  if (test.op != Op::Branch || point->has_run_long) return;
  for (const size_t way : {0, 1}) {
    const uint8_t ends =
        body.loops.contains(loop, body.fn.blocks[state.block].successors[way]) ? 0 : counts_of(test)[way];
    if (ends != 0) profile.usual_trips = static_cast<double>(point->ticks) / ends;
  }
}

// Fails now and then, in no step with any loop.
void Translator::stress_exit() {
  static uint32_t noise = 1;
  const ir::Symbol word = {"noise", &noise, 0, ir::Element::Int, ir::Ordering::Opaque};
  const ir::Cursor here = {code_.fn, code_.flow.block, code_.position};
  const ir::Term next = ir::Term(here, code_.load(code_.address(&noise), word)) * 1103515245 + 12345;
  code_.store(code_.address(&noise), word, next.value(here));
  code_.emit(Op::Require, Type::Void, {(next >> 27).value(here)});
}

// The result of a call that is under way has no value yet.
std::vector<Value> Translator::slots_of(const Activation& activation, const ir::Inst& state) {
  std::vector<Value> slots(state.operands.size());
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (state.operands[slot] == ir::kNoValue) continue;
    const ir::Inst& inst = activation.body.fn[state.operands[slot]];
    slots[slot] = inst.op == Op::Const ? code_.constant_value(inst.type, inst.immediate)
                                       : activation.values[state.operands[slot]];
  }
  return slots;
}

Translator::State Translator::make_state(Resumption innermost) {
  if (innermost.ip == nullptr) {
    throw std::logic_error(fmt::format("the interpreter cannot resume at bci {}", code_.position.bci));
  }
  vm::Exit exit = {innermost.kind, innermost.is_planned};
  ExitBuilder builder(code_, heap_, exit);
  for (const Activation* each = top_; each != nullptr; each = each->caller) {
    vm::Method& running = method_of(each->method);
    if (each != top_) {
      innermost = {.ip = &running.translation.load()->insn_for(each->inst().position.bci),
                   .kind = ExitKind::At,
                   .slots = slots_of(*each, each->body.fn[each->current + 1])};
    }
    if (each->caller == nullptr && innermost.awaited_loops.type == Type::Void) innermost.awaited_loops = awaited_loops_;
    vm::FrameImage image = {
        &running, innermost.ip, {}, builder.source_of(each->locked), builder.source_of(innermost.awaited_loops)};
    image.slots.reserve(innermost.slots.size());
    for (const Value& slot : innermost.slots) image.slots.push_back(builder.source_of(slot));
    exit.frames.push_back(std::move(image));
  }
  std::ranges::reverse(exit.frames);
  exits_.push_back(std::move(exit));
  return {code_.emit(Op::FrameState, Type::Void, std::move(builder.words), std::ssize(exits_) - 1),
          std::move(builder.arrays)};
}

Translator::State Translator::state_during() {
  const ir::Inst& state = top_->body.fn[top_->inst().op == Op::Throw ? top_->current - 1 : top_->current + 1];
  return make_state({&insn(), ExitKind::Throwing, slots_of(*top_, state)});
}

// An array's elements may be reached through a pointer that LLVM has moved outside it, which the collector would miss.
void Translator::keep_alive(const State& state) {
  if (keeps_arrays_alive() && !state.arrays.empty()) code_.emit(Op::KeepAlive, Type::Void, state.arrays);
}

}  // namespace craton::jit
