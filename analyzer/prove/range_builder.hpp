#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "analyzer/kernel/host_plan.hpp"
#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer {

// Writes the steps by which the host bounds a nest's subscripts before a launch.
class RangeBuilder {
 public:
  RangeBuilder(LoopNest& nest, Footprint& footprint);

  // `index` as an instruction in `block` sees it.
  Subscript subscript(ir::ValueId index, ir::BlockId block);

  RangeId range_in(ir::ValueId value, ir::BlockId block) { return range(value, block_contexts_[block]); }
  // For a check of a flag that fails just when a comparison of counters and host values comes out one way: the values
  // of its left side for which it does.
  std::optional<RangeId> failures_of(const ir::Inst& check);

  // The host values that branches on the way to `block` have tested, and what they found.
  std::vector<std::pair<HostId, bool>> premises_of(ir::BlockId block);

  // Whether a bound can be hoped for. An index that was read from an array has none.
  bool is_bounded(const Subscript& subscript) const;
  bool has_bounded_terms(const Subscript& subscript) const;

 private:
  // What is known at some place: that each comparison on the way from the root came out as it did.
  using ContextId = uint32_t;
  struct Context {
    ContextId parent;
    ir::ValueId condition;
    bool holds;
    ir::BlockId block;
  };
  // Which ends of a range depend on host values alone.
  struct Bounds {
    bool low = false;
    bool high = false;
    bool both() const { return low && high; }
  };

  ContextId assume(ContextId parent, ir::ValueId condition, bool holds, ir::BlockId block);
  RangeId add(const RangeStep& step, Bounds bounds);
  RangeId host(ir::ValueId value);
  RangeId arithmetic(ir::Op op, RangeId a, RangeId b, ir::Type type = ir::Type::Int);
  RangeId low_words(RangeId longs);
  RangeId either(RangeId a, RangeId b);
  // Any Int, if the value is of another type.
  RangeId range(ir::ValueId value, ContextId context);
  // For an Int or a Long.
  RangeId range_of_integer(ir::ValueId value, ContextId context);
  RangeId range_of_long(ir::ValueId value, ContextId context);
  RangeId range_of_long_phi(ir::ValueId phi, ContextId context);
  RangeId range_by_definition(ir::ValueId value, ContextId context);
  RangeId range_of_phi(ir::ValueId phi, ContextId context);
  RangeId range_of_form(const Form& form, ContextId context);
  RangeId range_of_variable(Variable variable, ContextId context);

  LoopNest& nest_;
  Footprint& footprint_;
  std::vector<Bounds> bounds_;  // By step.
  std::vector<Context> contexts_;
  std::vector<ContextId> block_contexts_;
  std::map<std::tuple<ContextId, ir::ValueId, bool, ir::BlockId>, ContextId> assumed_;
  std::map<std::pair<ir::ValueId, ContextId>, RangeId> known_;
  std::map<std::pair<ir::LoopId, bool>, RangeId> counters_;
  int depth_ = 0;
};

}  // namespace craton::analyzer
