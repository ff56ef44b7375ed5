#include "cpu-jit/simd/kernel.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

#include "analyzer/kernel/merge.hpp"
#include "analyzer/kernel/sum_grouping.hpp"
#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/simd/alignment.hpp"
#include "cpu-jit/simd/gang.hpp"
#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"

namespace craton::jit {
namespace {

using ir::Type;

// The body has been optimised and widened already, so LLVM has only to tidy up.
constexpr std::string_view kGangPasses =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm),"
    "simplifycfg,early-cse,instcombine<no-verify-fixpoint>)";
// Where points run one by one, their own loops may still walk along arrays.
constexpr std::string_view kPointPasses =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm,indvars),"
    "simplifycfg,loop-vectorize,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
// Where the program had vectors, LLVM puts their lanes together again.
constexpr std::string_view kOwnLanePasses =
    "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,loop-mssa(loop-rotate,licm,indvars),"
    "simplifycfg,slp-vectorizer,early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm),simplifycfg)";
constexpr std::string_view kUnrollingPasses =
    ",function(loop(indvars,loop-unroll-full),sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";

std::string_view attributes_for(VectorSet vectors) {
  if (vectors == VectorSet::Avx512) return R"("min-legal-vector-width"="512" "prefer-vector-width"="512")";
  if (vectors == host_vector_set()) return "";
  return vectors == VectorSet::Avx2 ? R"("target-cpu"="x86-64-v3" "target-features"="+avx2")"
                                    : R"("target-cpu"="x86-64" "target-features"="+sse2")";
}

// Writes the loops over a tile, around one gang of full width and one for what is left over.
class TileLoops {
 public:
  TileLoops(const analyzer::KernelPlan& plan, const LaneMapping& mapping, const Divergence& divergence)
      : plan_(plan),
        mapping_(mapping),
        context_{plan, divergence, find_transposed_loads(plan, divergence, mapping.vectors), mapping.has_trip_budget} {}

  std::string write(const std::string& symbol) {
    read_arguments();
    const Width full = make_width(mapping_.lanes());
    const Width rest = make_width(mapping_.lanes_per_register);
    rest_ = &rest;
    if (analyzer::SumGrouping::of(plan_)) sum_.emplace(make_width(analyzer::SumGrouping::kLanes));
    write_level(0, full, kAllLanes);
    write_partials(full, rest);
    out_.line("ret void");
    return fmt::format(
        "define void @{}(ptr %arguments, ptr %tile, ptr %partials, ptr %fault) nounwind {} {{\nentry:\n{}{}}}\n",
        symbol, attributes_for(mapping_.vectors), out_.variables(), out_.take());
  }

 private:
  struct Width {
    Lanes lanes;
    std::vector<Variable> accumulators;
  };

  Variable cell(std::string_view array, std::string_view unit, size_t index, Type type) {
    return {out_.value("getelementptr {}, ptr {}, i64 {}", unit, array, index), type_name(type)};
  }

  void read_arguments() {
    size_t next = 0;
    const auto read = [&](Type type) { return out_.get(cell("%arguments", "i64", next++, type)); };
    for (const Type type : plan_.scalars) context_.scalars.push_back(read(type));
    for (const analyzer::ArrayArgument& array : plan_.arrays) {
      context_.arrays.push_back(read(Type::Ref));
      const std::string marks = read(Type::Ref);
      context_.offsets.push_back(read(Type::Long));
      context_.marks.push_back(is_tentative(plan_) && array.masked ? marks : "");
    }
    context_.fault_record = "%fault";
    context_.exit_record = cell("%fault", "i8", offsetof(FaultRecord, lowest_exit), Type::Int).address;
    context_.gave_up = cell("%fault", "i8", offsetof(FaultRecord, gave_up), Type::Int).address;
    for (size_t i = 0; i < bounds_.size(); ++i) bounds_[i] = out_.get(cell("%tile", "i32", i, Type::Int));
    for (uint32_t d = 0; d < ir::kGridDimensions; ++d) context_.ends[d] = end_of(d);
  }

  const std::string& end_of(uint32_t dimension) const { return bounds_[ir::kGridDimensions + dimension]; }

  Width make_width(int count) {
    Width width = {Lanes(out_, count, mapping_.vectors), {}};
    for (const analyzer::Reduction& reduction : plan_.reductions) {
      width.accumulators.push_back(out_.variable(width.lanes.type(reduction.type)));
      out_.set(width.accumulators.back(), literal(reduction.type, analyzer::identity_of(reduction), count));
    }
    return width;
  }

  using Partials = std::vector<std::string>;

  Partials merge(const Partials& a, const Partials& b, int lanes) {
    return analyzer::merge_partials(
        plan_, a, b, [&](int32_t value) { return literal(Type::Int, value, lanes); },
        [&](const ir::Operation& operation, std::initializer_list<std::string> operands) {
          return write_arithmetic(out_, operation, operands, lanes);
        });
  }

  // `count` lanes of each, from `first` on.
  Partials part_of(Partials vectors, int lanes, int first, int count) {
    std::vector<int32_t> picks(count);
    std::iota(picks.begin(), picks.end(), first);
    for (size_t i = 0; i < vectors.size(); ++i) {
      const std::string type = type_name(plan_.reductions[i].type, lanes);
      vectors[i] = count == 1
                       ? out_.value("extractelement {} {}, i32 {}", type, vectors[i], first)
                       : out_.value("shufflevector {0} {1}, {0} poison, {2}", type, vectors[i], int_vector(picks));
    }
    return vectors;
  }

  Partials merge_halves(Partials partials, int lanes, int wanted) {
    for (; lanes > wanted; lanes /= 2) {
      const Partials lower = part_of(partials, lanes, 0, lanes / 2);
      partials = merge(lower, part_of(partials, lanes, lanes / 2, lanes / 2), lanes / 2);
    }
    return partials;
  }

  void write_partials(const Width& full, const Width& rest) {
    const auto read = [&](const Width& width) {
      Partials partials;
      for (const Variable& accumulator : width.accumulators) partials.push_back(out_.get(accumulator));
      return partials;
    };
    const int lanes = sum_ ? sum_->lanes.count : rest.lanes.count;
    const Partials narrowed = sum_ ? read(*sum_) : merge_halves(read(full), full.lanes.count, lanes);
    const Partials totals = merge_halves(sum_ ? narrowed : merge(narrowed, read(rest), lanes), lanes, 1);
    for (size_t i = 0; i < totals.size(); ++i)
      out_.set(cell("%partials", "i64", i, plan_.reductions[i].type), totals[i]);
  }

  // Steps `counter` for as long as `needed` points are left before `end`.
  void sweep(uint32_t dimension, const Variable& counter, const std::string& end, int step, int needed,
             const std::function<void(const std::string&)>& body) {
    const auto goes_on = [&] {
      if (step == 1) return out_.value("icmp slt i32 {}, {}", out_.get(counter), end);
      // The counter may have passed the largest int.
      return out_.value("icmp sge i32 {}, {}", out_.value("sub i32 {}, {}", end, out_.get(counter)), needed);
    };
    out_.repeat_while(goes_on, [&] {
      const std::string index = out_.get(counter);
      context_.indices[dimension] = index;
      body(index);
      out_.set(counter, out_.value("add {} i32 {}, {}", step == 1 ? "nsw" : "", index, step));
    });
  }

  // Under a floating-point sum's grouping, a gang of any width takes its turn at the same lanes.
  std::vector<Variable> accumulators_of(const Width& width) {
    if (!sum_) return width.accumulators;
    const uint32_t dimension = plan_.contiguous_dimension;
    const std::string offset = out_.value("sub i32 {}, {}", context_.indices[dimension], bounds_[dimension]);
    const std::string lane = out_.value("and i32 {}, {}", offset, sum_->lanes.count - width.lanes.count);
    std::vector<Variable> slices = width.accumulators;
    for (size_t i = 0; i < slices.size(); ++i) {
      slices[i].address = out_.value("getelementptr {}, ptr {}, i32 {}", type_name(plan_.reductions[i].type),
                                     sum_->accumulators[i].address, lane);
    }
    return slices;
  }

  void write_level(size_t level, const Width& width, const Mask& mask) {
    const ir::Schedule& schedule = mapping_.schedule;
    if (level == schedule.order.size()) return write_gang(context_, width.lanes, mask, accumulators_of(width));
    const uint32_t dimension = schedule.order[level];
    const std::string& end = end_of(dimension);
    const Variable counter = out_.variable("i32");
    out_.set(counter, bounds_[dimension]);
    const int size = schedule.step[dimension];
    const auto next_level = [&](const std::string& /*index*/) { write_level(level + 1, width, mask); };
    if (dimension != mapping_.lane_dimension) return sweep(dimension, counter, end, size, 1, next_level);
    const auto write_rest = [&](const std::string& limit) {
      const Lanes& lanes = rest_->lanes;
      sweep(dimension, counter, limit, lanes.count, 1, [&](const std::string& index) {
        write_level(level + 1, *rest_,
                    out_.value("icmp ult {} {}, {}", lanes.type(Type::Int), lanes.ramp(index, 1),
                               lanes.splat(Type::Int, limit)));
      });
    };
    const std::optional<std::string> aligned =
        level + 1 == schedule.order.size() ? write_aligned_start(dimension) : std::nullopt;
    if (!aligned) {
      sweep(dimension, counter, end, size, size, next_level);
      return write_rest(end);
    }
    // One copy of the masked gang serves both ends.
    const Variable limit = out_.variable("i32");
    out_.set(limit, *aligned);
    const auto is_before_end = [&] {
      const std::string reached = out_.get(limit);
      write_rest(reached);
      out_.set(counter, reached);
      return out_.value("icmp ne i32 {}, {}", reached, end);
    };
    out_.repeat_while(is_before_end, [&] {
      sweep(dimension, counter, end, size, size, next_level);
      out_.set(limit, end);
    });
  }

  std::optional<std::string> write_aligned_start(uint32_t dimension) {
    const std::optional<ir::ValueId> subscript = find_subscript_to_align(plan_, context_.divergence);
    if (!subscript) return std::nullopt;
    const std::string& begin = context_.indices[dimension] = bounds_[dimension];
    const int lanes = mapping_.lanes_per_register;
    const std::string ahead = out_.value(
        "and i32 {}, {}", out_.value("sub i32 0, {}", write_subscript(context_, out_, *subscript)), lanes - 1);
    const std::string is_long =
        out_.value("icmp sge i32 {}, {}", out_.value("sub i32 {}, {}", end_of(dimension), begin),
                   kVectorsWorthAligning * mapping_.lanes());
    return out_.value("add i32 {}, {}", begin, out_.value("select i1 {}, i32 {}, i32 0", is_long, ahead));
  }

  const analyzer::KernelPlan& plan_;
  const LaneMapping& mapping_;
  KernelWriter out_;
  GangContext context_;
  std::array<std::string, size_t{2} * ir::kGridDimensions> bounds_;  // As in a Tile.
  const Width* rest_ = nullptr;
  std::optional<Width> sum_;
};

}  // namespace

Result<Kernel> compile_kernel(analyzer::KernelPlan plan, VectorSet vectors, std::string_view title, KernelStyle style) {
  const ir::CurrentMethod method(plan.method);
  const LaneMapping mapping = map_lanes(plan, std::min(vectors, host_vector_set()), style.is_scalar);
  if (mapping.row_dimension) ir::unroll_and_jam(plan.body, *mapping.row_dimension, mapping.rows());
  if (!mapping.lane_dimension && !mapping.row_dimension && ir::step("align_inner_loops", plan.body, align_inner_loops))
    ir::optimize(plan.body);
  const ir::Loops loops(plan.body, ir::Dominators(plan.body));
  const Divergence divergence(plan.body, loops, mapping.lane_dimension);
  const std::string symbol(kSharedSymbol);
  Module module;
  module.text = TileLoops(plan, mapping, divergence).write(symbol) + write_alias_tags(plan);
  module.passes = mapping.lane_dimension ? kGangPasses : plan.has_own_lanes ? kOwnLanePasses : kPointPasses;
  if (style.unrolls) module.passes += kUnrollingPasses;
  module.symbols = {symbol};
  const std::string name = fmt::format("{} (kernel of {} x {} points)", title, mapping.rows(), mapping.lanes());
  const SharedCode code = CRATON_TRY_VALUE(compile_once(std::move(module), name));
  return Kernel{reinterpret_cast<Kernel::Entry*>(code.address), mapping, code.is_from_disk};
}

}  // namespace craton::jit
