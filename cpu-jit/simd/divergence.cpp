#include "cpu-jit/simd/divergence.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "loops/strides.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::ValueId;

constexpr Shape kUniform = {0};
constexpr Shape kVarying = {};
constexpr ir::Variable kLane = {ir::Variable::Kind::Counter, 0};

}  // namespace

// It starts from the best case. Shapes only ever become varying and the sets only grow, so it ends.
Divergence::Divergence(const ir::Function& body, const ir::Loops& loops, std::optional<uint32_t> dimension)
    : body_(body),
      loops_(loops),
      dimension_(dimension),
      shapes_(body.insts.size()),
      forms_(body.insts.size()),
      often_consecutive_(body.insts.size()),
      waiting_(end() + 1),
      awaited_(end() + 1) {
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId block = 0; block < end(); ++block) {
      for (const ValueId value : body.blocks[block].insts) {
        std::optional<Shape> shape = infer(value);
        if (shapes_[value] && shapes_[value] != shape) shape = kVarying;
        changed |= std::exchange(shapes_[value], shape) != shape;
      }
      changed |= follow_edges(block);
    }
  }
  for (ValueId value = 0; value < shapes_.size(); ++value) often_consecutive_[value] = guess_consecutive(body[value]);
}

bool Divergence::outlives_loop(BlockId user, ValueId value) const {
  for (ir::LoopId loop = loops_.innermost(body_[value].block); loop != ir::kNoLoop && !loops_.contains(loop, user);
       loop = loops_[loop].parent) {
    const std::set<BlockId>& others = waiting_[loops_[loop].header];
    if (std::ranges::any_of(loops_[loop].exits, [&](ir::Edge exit) { return others.contains(exit.to); })) return true;
  }
  return false;
}

bool Divergence::is_far_apart(const ir::Inst& access) const {
  if (shape_in(access.block, access.operands[0]).is_varying()) return true;
  const std::optional<int32_t> stride = shape_in(access.block, access.operands[1]).stride;
  return stride ? std::abs(int64_t{*stride}) > kWidestShuffledStride : !is_often_consecutive(access.operands[1]);
}

BlockId Divergence::next(BlockId block, BlockId lowest) const {
  return waiting_[block].empty() ? lowest : std::min(lowest, *waiting_[block].begin());
}

bool Divergence::is_convergent() const { return std::ranges::count(awaited_, true) == 0; }

std::optional<Shape> Divergence::infer(ValueId value) {
  const ir::Inst& inst = body_[value];
  if (!dimension_) return kUniform;
  if (inst.op == Op::GridIndex) return Shape{inst.immediate == *dimension_ ? 1 : 0};
  if (inst.op == Op::Accumulator) return kVarying;
  if (inst.op != Op::Phi) return infer_arithmetic(value);
  if (awaited_[inst.block]) return kVarying;
  std::optional<Shape> common;
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    if (!shapes_[inst.operands[i]]) continue;
    const Shape shape = shape_in(body_.blocks[inst.block].predecessors[i], inst.operands[i]);
    common = common.value_or(shape) == shape ? shape : kVarying;
  }
  return common;
}

Shape Divergence::infer_arithmetic(ValueId value) {
  const ir::Inst& inst = body_[value];
  const auto shape_of = [&](ValueId operand) { return shape_in(inst.block, operand); };
  if (std::ranges::all_of(inst.operands, &Shape::is_uniform, shape_of)) return kUniform;
  if (inst.type != ir::Type::Int || std::ranges::any_of(inst.operands, &Shape::is_varying, shape_of)) return kVarying;
  if (inst.op == Op::Select)
    return shape(inst.operands[1]) == shape(inst.operands[2]) ? shape(inst.operands[1]) : kVarying;
  for (const ValueId operand : inst.operands) {
    const ir::Polynomial stride(*shape(operand).stride);
    forms_[operand] = ir::invariant_form(body_, operand) + ir::Form::of_variable(kLane) * stride;
  }
  const std::optional<ir::Form> form = ir::combine_forms(body_, value, forms_);
  return {form ? form->coefficient(kLane).as_constant() : std::nullopt};
}

bool Divergence::follow_edges(BlockId block) {
  const ir::Inst& last = body_.terminator(block);
  const std::vector<BlockId>& successors = body_.blocks[block].successors;
  bool changed = awaited_[block] && !waiting_[block].empty() && leave(block, {});
  if (last.op == Op::Return) return leave(block, {end()}) || changed;
  if (last.op == Op::Branch && !shape_in(block, last.operands[0]).is_uniform()) {
    for (const BlockId successor : successors) {
      changed |= !awaited_[successor];
      awaited_[successor] = true;
    }
    return leave(block, successors) || changed;
  }
  for (const BlockId successor : successors) changed |= leave(block, {successor});
  return changed;
}

// With no targets, the gang finds nobody in the block, and passes it by.
bool Divergence::leave(BlockId block, const std::vector<BlockId>& targets) {
  std::set<BlockId> places = waiting_[block];
  places.insert(targets.begin(), targets.end());
  const BlockId first = places.extract(places.begin()).value();
  bool changed = false;
  for (const BlockId place : places) {
    changed |= waiting_[first].insert(place).second;
    awaited_[place] = true;
  }
  return changed;
}

bool Divergence::guess_consecutive(const ir::Inst& inst) const {
  const auto rises = [&](ValueId operand) { return shape(operand).stride == 1 || often_consecutive_[operand]; };
  const auto rises_alone = [&](size_t i) {
    return rises(inst.operands[i]) && shape(inst.operands[1 - i]).is_uniform();
  };
  switch (inst.op) {
    case Op::Phi:
    case Op::Select:
    case Op::Min:
    case Op::Max:
    case Op::Abs:
    case Op::Convert: return std::ranges::any_of(inst.operands, rises);
    case Op::Add:
    case Op::And: return rises_alone(0) || rises_alone(1);
    case Op::Sub:
    case Op::Rem: return rises_alone(0);
    default: return false;
  }
}

}  // namespace craton::jit
