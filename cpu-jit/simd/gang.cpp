#include "cpu-jit/simd/gang.hpp"

#include <algorithm>

#include "cpu-jit/simd/access.hpp"
#include "ir/core/evaluator.hpp"
#include "support/assert.hpp"

namespace craton::jit {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Type;
using ir::ValueId;

// In trips of all its loops.
constexpr int32_t kTripBudget = 1 << 24;

// For `alias_tag`. The tables are of the first.
size_t kind_of(const analyzer::KernelPlan& plan, const ir::Inst& access) {
  if (access.element() == ir::Element::Reference) return 1;
  return plan.may_alias ? 2 : 2 + analyzer::array_of(plan.body, access);
}

// A value with a stride is held as the scalar of lane 0. Whatever crosses from block to block goes through a Variable,
// since the order in which a gang runs its blocks is not the body's own flow of control.
class Gang {
 public:
  Gang(const GangContext& context, const Lanes& lanes, Mask mask, const std::vector<Variable>& accumulators)
      : context_(context),
        body_(context.plan.body),
        divergence_(context.divergence),
        lanes_(lanes),
        out_(lanes.out),
        whole_gang_(std::move(mask)),
        accumulators_(accumulators),
        storage_(body_.insts.size()) {}

  void write() {
    for (BlockId block = 0; block <= divergence_.end(); ++block) declare_block(block);
    for (ValueId value = 0; value < storage_.size(); ++value) declare_value(value);
    for (const auto& [load, transposed] : context_.transposed_loads) declare_transposer(load, transposed);
    if (context_.has_trip_budget) {
      trips_left_ = out_.variable("i32");
      out_.set(trips_left_, std::to_string(kTripBudget));
    }
    out_.jump(labels_[ir::kEntry]);
    if (context_.plan.may_fault) write_fault_exit();
    for (block_ = 0; block_ < divergence_.end(); ++block_) write_block();
    out_.begin_block(labels_.back());
  }

 private:
  struct Storage {
    std::string name;                  // Good in its own block, or everywhere for the entry's values.
    std::optional<Variable> latest;    // For other blocks.
    std::optional<Variable> arriving;  // Of a phi: what its edges bring.
    std::optional<Variable> last;      // What each lane had last, if the value outlives a loop.
  };

  Variable variable_for(ValueId value, bool as_vector, bool zeroed) {
    Variable variable = out_.variable(type_name(body_[value].type, as_vector ? lanes_.count : 1));
    if (zeroed) out_.set(variable, kZeros);
    return variable;
  }

  void declare_block(BlockId block) {
    labels_.push_back(out_.new_label());
    arrivals_.emplace_back();
    if (!divergence_.is_awaited(block) && divergence_.waiting(block).empty()) return;
    arrivals_.back() = out_.variable(lanes_.type(Type::Bool));
    out_.set(arrivals_.back(), kZeros);
  }

  void declare_value(ValueId value) {
    const ir::Inst& inst = body_[value];
    const bool is_phi = inst.op == Op::Phi;
    if (is_phi) storage_[value].arriving = variable_for(value, divergence_.shape(value).is_varying(), true);
    for (size_t i = 0; i < inst.operands.size(); ++i) {
      declare_use(is_phi ? body_.blocks[inst.block].predecessors[i] : inst.block, inst.operands[i]);
    }
  }

  void declare_use(BlockId user, ValueId value) {
    Storage& storage = storage_[value];
    if (divergence_.outlives_loop(user, value)) {
      if (!storage.last) storage.last = variable_for(value, true, true);
    } else if (!is_at_hand(user, value) && !storage.latest) {
      storage.latest = variable_for(value, divergence_.shape(value).is_varying(), false);
    }
  }

  void declare_transposer(ValueId load, const TransposedLoad& transposed) {
    transposers_.try_emplace(load, lanes_, body_[load].element(), body_[transposed.counted.tested].type);
    declare_use(body_[load].block, transposed.counted.counter.phi);
    for (const auto& [factors, coefficient] : transposed.first.monomials()) {
      for (const ValueId factor : factors) declare_use(body_[load].block, factor);
    }
  }

  bool is_at_hand(BlockId user, ValueId value) const {
    return body_[value].block == user || body_[value].block == ir::kEntry;
  }
  Shape shape(ValueId value) const { return divergence_.shape_in(block_, value); }

  // In the form that its shape gives it.
  std::string use(ValueId value) {
    const Storage& storage = storage_[value];
    if (divergence_.outlives_loop(block_, value)) return out_.get(*storage.last);
    return is_at_hand(block_, value) ? storage.name : out_.get(*storage.latest);
  }

  std::string spread(ValueId value, const std::string& name, Shape shape) {
    if (shape.is_varying()) return name;
    return shape.is_uniform() ? lanes_.splat(body_[value].type, name) : lanes_.ramp(name, *shape.stride);
  }
  std::string use_vector(ValueId value) { return spread(value, use(value), shape(value)); }

  void define(ValueId value, const std::string& name) {
    Storage& storage = storage_[value];
    storage.name = name;
    if (storage.latest) out_.set(*storage.latest, name);
    if (storage.last) lanes_.set(*storage.last, spread(value, name, divergence_.shape(value)), mask_);
  }

  void write_block() {
    out_.begin_block(labels_[block_]);
    const bool others_wait = !divergence_.waiting(block_).empty();
    mask_ = others_wait ? out_.get(arrivals_[block_]) : whole_gang_;
    if (divergence_.is_awaited(block_)) {
      out_.set(arrivals_[block_], kZeros);
      // So every block that runs has a lane, and what is uniform in it can be done without a mask.
      if (others_wait) out_.jump_unless(lanes_.any(mask_), labels_[*divergence_.waiting(block_).begin()]);
    }
    for (const ValueId value : body_.blocks[block_].insts) {
      if (body_[value].effect() == ir::Effect::Ends) return write_end(body_[value]);
      write_inst(value);
    }
  }

  void write_inst(ValueId value) {
    const ir::Inst& inst = body_[value];
    switch (inst.op) {
      case Op::Const: return define(value, literal(inst.type, inst.immediate));
      case Op::Param: return define(value, context_.scalars[inst.immediate]);
      case Op::Array: return define(value, context_.arrays[inst.immediate]);
      case Op::GridIndex: return define(value, context_.indices[inst.immediate]);
      case Op::GridEnd: return define(value, context_.ends[inst.immediate]);
      case Op::Accumulator: return define(value, out_.get(accumulators_[inst.immediate]));
      case Op::Phi: return define(value, out_.get(*storage_[value].arriving));
      case Op::Load: return define(value, load(value));
      case Op::Store: return store(inst);
      case Op::Update: return update(inst);
      default: return inst.effect() == ir::Effect::Throws ? check(value) : define(value, compute(value));
    }
  }

  std::vector<std::string> operands_of(ValueId value) {
    const bool as_vectors = divergence_.shape(value).is_varying();
    std::vector<std::string> operands;
    for (const ValueId operand : body_[value].operands)
      operands.push_back(as_vectors ? use_vector(operand) : use(operand));
    return operands;
  }

  std::string compute(ValueId value) {
    const ir::Inst& inst = body_[value];
    CRATON_ASSERT(ir::is_arithmetic(inst.op), "a plan's body has no other op");
    const ir::Operation operation = ir::operation_of(body_, inst);
    if (!divergence_.shape(value).is_varying()) return write_arithmetic(out_, operation, operands_of(value));
    return lanes_.arithmetic(operation, operands_of(value), body_.constant(inst.operands.back()).has_value());
  }

  std::string compute(const ir::Polynomial& polynomial) {
    const std::string ints = lanes_.type(Type::Int);
    std::string sum = kZeros;
    for (const auto& [factors, coefficient] : polynomial.monomials()) {
      std::string product = literal(Type::Int, static_cast<int32_t>(coefficient), lanes_.count);
      for (const ValueId factor : factors) {
        std::string each = use_vector(factor);
        if (body_[factor].type == Type::Long)
          each = out_.value("trunc {} {} to {}", lanes_.type(Type::Long), each, ints);
        product = out_.value("mul {} {}, {}", ints, product, each);
      }
      sum = out_.value("add {} {}, {}", ints, sum, product);
    }
    return sum;
  }

  Access access_of(const ir::Inst& inst) { return access_of(inst, inst.element(), use(inst.operands[0])); }

  // At the same subscript, in another array.
  Access access_of(const ir::Inst& inst, ir::Element element, std::string array) {
    ValueId index = inst.operands[1];
    // A sum that is within the array has not wrapped. As part of the address, its constant shows LLVM which lanes of
    // the program's vectors are adjacent.
    if (const ir::Inst& sum = body_[index];
        context_.plan.has_own_lanes && sum.op == Op::Add && body_.constant(sum.operands[1]) > 0) {
      array = lanes_.addresses(element, array, true, use(sum.operands[1]));
      index = sum.operands[0];
    }
    return {element,
            std::move(array),
            shape(inst.operands[0]).is_uniform(),
            use(index),
            shape(index),
            divergence_.is_often_consecutive(index),
            mask_,
            alias_tag(kind_of(context_.plan, inst))};
  }

  std::string load(ValueId value) {
    const ir::Inst& inst = body_[value];
    if (inst.type == Type::Ref) {
      const std::string member = write_load(lanes_, access_of(inst));
      return out_.value("getelementptr i8, {} {}, i64 {}", shape(value).is_uniform() ? "ptr" : lanes_.type(Type::Ref),
                        member, context_.offsets[analyzer::array_of(body_, inst)]);
    }
    if (!transposers_.contains(value)) return write_load(lanes_, access_of(inst));
    const TransposedLoad& transposed = context_.transposed_loads.at(value);
    const std::string firsts = lanes_.addresses(inst.element(), use(inst.operands[0]),
                                                shape(inst.operands[0]).is_uniform(), compute(transposed.first));
    return transposers_.at(value).load(firsts, use(transposed.counted.counter.phi), use(transposed.counted.bound),
                                       mask_);
  }

  void update(const ir::Inst& inst) {
    const Access access = access_of(inst);
    write_fold(lanes_, access, *context_.plan.arrays[analyzer::array_of(body_, inst)].fold,
               use_vector(inst.operands[2]));
  }

  void store(const ir::Inst& inst) {
    const Access access = access_of(inst);
    write_store(lanes_, access, use_vector(inst.operands[2]));
    const std::string& marks = context_.marks[analyzer::array_of(body_, inst)];
    if (!marks.empty())
      write_store(lanes_, access_of(inst, ir::Element::Byte, marks), literal(Type::Int, 1, lanes_.count));
  }

  void check(ValueId value) {
    const bool varies = divergence_.shape(value).is_varying();
    const std::string type = type_name(body_[body_[value].operands[0]].type, varies ? lanes_.count : 1);
    const std::vector<std::string> operands = operands_of(value);
    const std::string fails = ir::checks_nonzero(body_[value].op)
                                  ? out_.value("icmp eq {} {}, {}", type, operands[0], kZeros)
                                  : out_.value("icmp uge {} {}, {}", type, operands[0], operands[1]);
    out_.jump_if(varies ? lanes_.any(lanes_.both(mask_, fails)) : fails,
                 body_[value].op == Op::ExitUnless ? early_exit_ : fault_exit_);
  }

  void write_fault_exit() {
    const auto lower = [&](const std::string& record) {
      out_.value("atomicrmw umin ptr {}, i32 {} monotonic", record, context_.indices[0]);
    };
    fault_exit_ = out_.new_label();
    early_exit_ = out_.new_label();
    give_up_ = out_.new_label();
    out_.begin_block(give_up_);
    out_.line("store atomic i32 1, ptr {} monotonic, align 4", context_.gave_up);
    out_.jump(fault_exit_);
    out_.begin_block(early_exit_);
    lower(context_.exit_record);
    out_.jump(fault_exit_);
    out_.begin_block(fault_exit_);
    lower(context_.fault_record);
    out_.line("ret void");
  }

  // Java would never have come here after a fault in this iteration or an earlier one, so the loop might not end.
  void watch_fault_record() {
    const std::string lowest = out_.value("load atomic i32, ptr {} monotonic, align 4", context_.fault_record);
    out_.jump_if(out_.value("icmp ule i32 {}, {}", lowest, context_.indices[0]), fault_exit_);
    if (!context_.has_trip_budget) return;
    const std::string left = out_.value("add i32 {}, -1", out_.get(trips_left_));
    out_.set(trips_left_, left);
    out_.jump_if(out_.value("icmp eq i32 {}, 0", left), give_up_);
  }

  void write_end(const ir::Inst& inst) {
    const std::vector<BlockId>& successors = body_.blocks[block_].successors;
    if (inst.op == Op::Return) {
      for (size_t i = 0; i < inst.operands.size(); ++i)
        lanes_.set(accumulators_[i], use_vector(inst.operands[i]), mask_);
      return out_.jump(labels_[divergence_.next(block_, divergence_.end())]);
    }
    if (inst.op == Op::Jump) return go_to(successors[0]);
    const std::string condition = use(inst.operands[0]);
    if (shape(inst.operands[0]).is_varying()) {
      send(successors[0], lanes_.both(mask_, condition));
      send(successors[1], lanes_.both(mask_, lanes_.complement(condition)));
      return out_.jump(labels_[divergence_.next(block_, std::min(successors[0], successors[1]))]);
    }
    const std::string taken = out_.new_label();
    out_.jump_if(condition, taken);
    go_to(successors[1]);
    out_.begin_block(taken);
    go_to(successors[0]);
  }

  void go_to(BlockId successor) {
    if (successor <= block_ && context_.plan.may_fault) watch_fault_record();
    for (const auto& [load, transposed] : context_.transposed_loads) {
      if (transposed.preheader == block_) transposers_.at(load).begin(use(transposed.counted.counter.start));
    }
    send(successor, mask_);
    out_.jump(labels_[divergence_.next(block_, successor)]);
  }

  // Moves lanes along an edge, and leaves alone those that are already waiting at its end.
  void send(BlockId successor, const Mask& mask) {
    const bool joins_others = divergence_.is_awaited(successor);
    for (const ValueId phi : body_.phis(successor)) {
      const ValueId value = body_.incoming(phi, block_);
      const std::string name = divergence_.shape(phi).is_varying() ? use_vector(value) : use(value);
      lanes_.set(*storage_[phi].arriving, name, joins_others ? mask : kAllLanes);
    }
    if (divergence_.waiting(successor).empty()) return;
    const Variable& arrivals = arrivals_[successor];
    out_.set(arrivals, joins_others ? out_.value("or {} {}, {}", arrivals.type, out_.get(arrivals), mask) : mask);
  }

  const GangContext& context_;
  const ir::Function& body_;
  const Divergence& divergence_;
  const Lanes& lanes_;
  KernelWriter& out_;
  const Mask whole_gang_;
  const std::vector<Variable>& accumulators_;

  std::vector<Storage> storage_;
  std::vector<std::string> labels_;
  // For each block that may run without the whole gang, the lanes that have reached it.
  std::vector<Variable> arrivals_;
  std::string fault_exit_;
  std::string early_exit_;
  std::string give_up_;
  Variable trips_left_;
  std::map<ValueId, Transposer> transposers_;

  // What is being written.
  BlockId block_ = ir::kEntry;
  Mask mask_;
};

}  // namespace

std::string write_alias_tags(const analyzer::KernelPlan& plan) { return define_alias_tags(1 + plan.arrays.size()); }

void write_gang(const GangContext& context, const Lanes& lanes, const Mask& mask,
                const std::vector<Variable>& accumulators) {
  Gang(context, lanes, mask, accumulators).write();
}

}  // namespace craton::jit
