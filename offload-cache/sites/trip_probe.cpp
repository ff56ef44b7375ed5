#include "offload-cache/sites/trip_probe.hpp"

#include <algorithm>

#include "analyzer/prove/loop_nest.hpp"
#include "loops/induction.hpp"
#include "loops/unrolling.hpp"
#include "offload-cache/objects/object_graph.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "vm/jdk/known.hpp"

namespace craton::offload {
namespace {

using ir::Op;
using vm::Object;

constinit const vm::KnownField<int32_t> kLimit{"java/nio/Buffer", "limit"};

constexpr int64_t kMostTrips = int64_t{1} << 40;

// A guess at what size() or hasNext() goes by: an int field of the object or of what it walks, if one is named so;
// a buffer's limit; a segment's bytes; otherwise the longest array there.
int64_t size_of(Object* object, int depth) {
  if (object == nullptr) return 0;
  if (const vm::Array* array = ObjectGraph::as_array(object)) return vm::header_of(array).length;
  if (vm::is_instance(object, *kLimit->holder)) return kLimit.get(object);
  if (const std::optional<RawMemory> segment = object->klass().is_jdk ? raw_memory_of(object) : std::nullopt)
    return std::ssize(segment->bytes);
  int64_t size = 0;
  for (const vm::Field& field : object->klass().fields) {
    if (field.is_static()) continue;
    if (field.type == vm::Type::Int) {
      if (field.name == "size") return object->at<int32_t>(field.offset);
      if (!object->klass().is_jdk) size = std::max<int64_t>(size, object->at<int32_t>(field.offset));
    } else if (field.type == vm::Type::Reference && (depth > 0 || field.descriptor[0] == '[')) {
      size = std::max(size, size_of(vm::load_shared(object->at<Object*>(field.offset)), depth - 1));
    }
  }
  return size;
}

}  // namespace

bool TripProbe::may_be_counted(const MethodLoop& loop) {
  const ir::Function& fn = loop.body->fn;
  const ir::Loop& shape = loop.body->loops[loop.id];
  const auto is_jump = [&](ir::BlockId latch) { return fn.terminator(latch).op != Op::Try; };
  return ir::period_of_references(fn, shape) && std::ranges::any_of(shape.latches, is_jump) &&
         !ir::guess_counted_tests(loop.body->fn, loop.body->loops, loop.id, loop.method.pool()).empty();
}

TripProbe::TripProbe(vm::Thread& thread, const MethodLoop& loop) {
  const ir::Function& fn = loop.body->fn;
  for (const ir::ValueId test : ir::guess_counted_tests(loop.body->fn, loop.body->loops, loop.id, loop.method.pool())) {
    const std::vector<ir::ValueId>& sides = fn[test].operands;
    if (!ir::is_integer(fn[sides[0]].type)) continue;
    const ir::Expressions before = code_;
    const std::optional<Id> left = compile(thread, loop, sides[0]);
    const std::optional<Id> right = left ? compile(thread, loop, sides[1]) : std::nullopt;
    if (left && right) {
      tests_.push_back({*left, *right});
    } else {
      code_ = before;
    }
  }
}

std::optional<TripProbe::Id> TripProbe::compile(vm::Thread& thread, const MethodLoop& loop, ir::ValueId value) {
  const ir::Function& fn = loop.body->fn;
  const ir::Inst& inst = fn[value];
  const std::vector<ir::ValueId>& frame = fn[analyzer::find_state(fn, loop.body->loops[loop.id].header)].operands;
  const auto slot = std::ranges::find(frame, value);
  ir::Expressions::Step step = {ir::operation_of(fn, inst)};
  size_t operands = inst.operands.size();
  if (inst.op != Op::Const && slot != frame.end()) {
    step.operation = {Op::Param, inst.type, ir::Type::Void, slot - frame.begin()};
    operands = 0;
  } else if (inst.op == Op::CheckCast) {
    return compile(thread, loop, inst.operands[0]);
  } else if (inst.op == Op::GetField || inst.op == Op::GetStatic) {
    const std::optional<ir::Field> field =
        VmWorld(thread).resolve_field(*jit::describe(&loop.method), inst.pool_index());
    if (!field || field->is(classfile::kStatic) != (operands == 0)) return std::nullopt;
    step.operation.immediate = std::ssize(fields_);
    fields_.push_back(&field_of(*field));
  } else if (is_invocation(inst.op)) {
    if (operands != 1 || step.operation.operand != ir::Type::Ref || !ir::is_integer(inst.type)) return std::nullopt;
  } else if (inst.op != Op::Const && inst.op != Op::Length && inst.op != Op::Load && !ir::is_arithmetic(inst.op)) {
    return std::nullopt;
  }
  for (size_t i = 0; i < operands; ++i) {
    const std::optional<Id> operand = compile(thread, loop, inst.operands[i]);
    if (!operand) return std::nullopt;
    step.operands[i] = *operand;
  }
  if (code_.steps().size() == kMostSteps) return std::nullopt;
  return code_.append(step);
}

// What cannot be read is taken to be zero.
uint64_t TripProbe::read(const ir::Operation& input, const ir::Operands& operands, const vm::Slot* slots) const {
  if (input.op == Op::Param) return slots[input.immediate].bits;
  auto* const object = reinterpret_cast<Object*>(operands[0]);
  if (input.op == Op::Load) {
    const auto element = static_cast<ir::Element>(input.immediate);
    const void* const place = ObjectGraph::element_of(object, element, operands[1]);
    return place != nullptr ? vm::load_value(element, place).bits : 0;
  }
  if (input.op == Op::GetField || input.op == Op::GetStatic) {
    const vm::Field& field = *fields_[input.immediate];
    const bool exists =
        field.is_static() ? field.holder->state != vm::Class::State::Loaded : vm::is_instance(object, *field.holder);
    return exists ? vm::load_value(field.type, field.address(object)).bits : 0;
  }
  return size_of(object, 1);  // For a Length, or a call such as size() or hasNext().
}

std::optional<int64_t> TripProbe::trips(const vm::Slot* slots) const {
  if (tests_.empty()) return std::nullopt;
  std::array<ir::Bits, kMostSteps> values;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled in order.
  code_.run(values, [&](const ir::Operation& input, const ir::Operands& operands) {
    return ir::truncated(input.result, read(input, operands, slots));
  });
  int64_t trips = 0;
  for (const auto [left, right] : tests_) {
    const __int128 distance = __int128{values[left]} - values[right];
    trips = std::max(trips, static_cast<int64_t>(std::min<__int128>(distance < 0 ? -distance : distance, kMostTrips)));
  }
  return trips;
}

}  // namespace craton::offload
