#include "ptx-emitter/lowering.hpp"

#include "ir/passes.hpp"
#include "ptx-emitter/builder.hpp"

namespace craton::ptx {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

void add_mask_stores(ir::Function& fn, const std::vector<analyzer::ArrayArgument>& arrays) {
  for (ValueId store = 0, end = fn.insts.size(); store < end; ++store) {
    if (fn[store].op != Op::Store) continue;
    const int64_t array = fn[fn[store].operands[0]].immediate;
    if (!arrays[array].masked) continue;
    Builder before(fn, store);
    const ValueId mask = Builder::at_start(fn).add(Op::Param, Type::Ref, {}, arrays.size() + array);
    const ValueId one = before.constant(Type::Int, 1);
    before.add(Op::Store, Type::Void, {mask, fn[store].operands[1], one}, static_cast<int64_t>(ir::Element::Boolean));
  }
}

}  // namespace

ir::Function lower(const analyzer::KernelPlan& plan) {
  ir::Function fn = plan.body;
  add_mask_stores(fn, plan.arrays);
  do {
    ir::optimize(fn);
  } while (unroll_constant_loops(fn));
  lower_addresses(fn, plan.scalars.size());
  ir::optimize(fn);
  unroll_counted_loops(fn);
  ir::optimize(fn);
  return fn;
}

}  // namespace craton::ptx
