#include "ptx-emitter/lower/lowering.hpp"

#include <algorithm>

#include "ir/passes/passes.hpp"
#include "ir/passes/pipeline.hpp"
#include "ptx-emitter/lower/builder.hpp"

namespace craton::ptx {
namespace {

using analyzer::ArrayArgument;
using analyzer::KernelPlan;
using ir::Op;
using ir::Type;
using ir::ValueId;

// For all of a kernel's histograms. Shared memory is taken from the L1 cache, in every block that is resident.
constexpr uint32_t kSharedBinBytes = 8192;

// ld.global.nc is not coherent, so it needs an array that no argument of this launch can write.
bool is_constant(const KernelPlan& plan, const ArrayArgument& array) {
  const auto may_write_it = [&](const ArrayArgument& other) {
    return other.written && classfile::size_of(other.element) == classfile::size_of(array.element);
  };
  return !array.written && !(plan.may_alias && std::ranges::any_of(plan.arrays, may_write_it));
}

void add_mask_stores(ir::Function& fn, const std::vector<ArrayArgument>& arrays) {
  for (ValueId store = 0, end = fn.insts.size(); store < end; ++store) {
    if (fn[store].op != Op::Store) continue;
    const int64_t array = array_of(fn, fn[store]);
    if (!arrays[array].masked) continue;
    Builder before(fn, store);
    const ValueId mask = Builder::at_start(fn).add(Op::Array, Type::Ref, {}, arrays.size() + array);
    const ValueId one = before.constant(Type::Int, 1);
    before.add(Op::Store, Type::Void, {mask, fn[store].operands[1], one}, static_cast<int64_t>(ir::Element::Boolean));
  }
}

// Makes two updates of one, of which the launch's settings pick one.
void divert_update(ir::Function& fn, ValueId update, size_t histogram, int64_t shared_array) {
  const ir::Inst global = fn[update];
  Builder before(fn, update);
  const auto setting = [&](uint32_t number) { return before.add(Op::Setting, Type::Int, {}, number); };
  const ValueId count = setting(bin_count_setting(histogram));
  const ValueId zero = before.constant(Type::Int, 0);
  const ValueId bin = before.add(Op::Sub, Type::Int, {global.operands[1], setting(first_bin_setting(histogram))});
  const ValueId bins = before.add(Op::Array, Type::Ref, {}, shared_array);
  const ValueId shared = before.add(Op::Update, Type::Void, {bins, bin, global.operands[2]}, global.immediate);
  make_only_if(fn, shared, {count, ir::Condition::Ne, zero});
  make_only_if(fn, update, {count, ir::Condition::Eq, zero});
}

}  // namespace

ThreadCode code_for_point(const KernelPlan& plan) {
  ThreadCode code = {plan.body, {}};
  for (const ArrayArgument& array : plan.arrays) {
    code.arrays.push_back({.is_constant = is_constant(plan, array), .may_race = array.scattered, .fold = array.fold});
  }
  for (const ArrayArgument& array : plan.arrays)
    code.arrays.push_back({.may_race = array.scattered, .is_aligned = false});
  ir::step("add_mask_stores", code.fn, [&](ir::Function& fn) { add_mask_stores(fn, plan.arrays); });
  do {
    ir::optimize(code.fn);
  } while (ir::step("unroll_constant_loops", code.fn, unroll_constant_loops));
  return code;
}

std::vector<SharedBins> share_bins(const KernelPlan& plan, ThreadCode& code) {
  std::vector<SharedBins> all_bins;
  const auto histograms = std::ranges::count_if(plan.arrays, [](const auto& array) { return array.fold.has_value(); });
  for (uint32_t array = 0; array < plan.arrays.size(); ++array) {
    if (!plan.arrays[array].fold) continue;
    const uint32_t room = plan.hints.shared_bytes != 0 ? plan.hints.shared_bytes : kSharedBinBytes;
    const uint32_t bytes = room / histograms / kVectorBytes * kVectorBytes;
    if (bytes == 0) continue;
    const int64_t shared_array = code.add_shared_array(bytes, plan.arrays[array].fold);
    for (ValueId value = 0, end = code.fn.insts.size(); value < end; ++value) {
      if (code.fn[value].op == Op::Update && array_of(code.fn, code.fn[value]) == array) {
        divert_update(code.fn, value, all_bins.size(), shared_array);
      }
    }
    all_bins.push_back({array, bytes / static_cast<uint32_t>(classfile::size_of(plan.arrays[array].element))});
  }
  if (all_bins.empty()) return {};
  ir::after_step("share_bins", code.fn);
  ir::optimize(code.fn);
  return all_bins;
}

void lower(ir::Function& fn, size_t largest_body) {
  ir::step("lower_addresses", fn, lower_addresses);
  ir::optimize(fn);
  ir::step("unroll_counted_loops", fn, [&](ir::Function&) { unroll_counted_loops(fn, largest_body); });
  ir::optimize(fn);
}

}  // namespace craton::ptx
