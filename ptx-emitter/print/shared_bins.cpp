#include "ptx-emitter/print/shared_bins.hpp"

#include "ptx-emitter/print/body_writer.hpp"

namespace craton::ptx {
namespace {

using ir::Type;

Operand identity_of(const BlockBins& bins) { return literal(bins.fold.type, analyzer::identity_of(bins.fold)); }

Operand element(Assembler& out, const BlockBins& bins, const Operand& array, const Operand& index) {
  const Operand offset = out.compute(Type::Long, "mul.wide.s32", {index, int_literal(width_of(bins.fold.type) / 8)});
  return out.compute(Type::Long, "add.s64", {array, offset}).at(0);
}

template <typename Visit>
void for_each_bin(Assembler& out, const BlockBins& bins, Visit visit) {
  const auto [thread, threads] = place_in_block(out);
  const std::string again = out.fresh_label("bin");
  const std::string end = out.fresh_label("binned");
  const Operand bin = out.copy(thread);
  out.label(again);
  out.jump_if(out.compute(Type::Bool, "setp.ge.u32", {bin, bins.count}), end);
  visit(bin);
  out.assign(bin, "add.s32", {bin, threads});
  out.jump(again);
  out.label(end);
}

}  // namespace

std::array<Operand, 2> place_in_block(Assembler& out) {
  Operand thread = int_literal(0);
  Operand threads = int_literal(1);
  for (const char axis : {'z', 'y', 'x'}) {
    const Operand size = out.special("ntid", axis);
    thread = out.compute(Type::Int, "mad.lo.s32", {size, thread, out.special("tid", axis)});
    threads = out.compute(Type::Int, "mul.lo.s32", {size, threads});
  }
  return {thread, threads};
}

void clear_bins(Assembler& out, const BlockBins& bins) {
  for_each_bin(out, bins, [&](const Operand& bin) {
    out.perform(typed("st.shared", bins.fold.type), {element(out, bins, bins.shared, bin), identity_of(bins)});
  });
}

void merge_bins(Assembler& out, const BlockBins& bins) {
  const Type type = bins.fold.type;
  for_each_bin(out, bins, [&](const Operand& bin) {
    const Operand value = out.compute(type, typed("ld.shared", type), {element(out, bins, bins.shared, bin)});
    const Operand target = element(out, bins, bins.global, out.compute(Type::Int, "add.s32", {bin, bins.first}));
    const Operand is_used = out.compute(Type::Bool, typed("setp.ne", type), {value, identity_of(bins)});
    out.add({atomic_opcode("global", *bins.fold.op, type), {}, {target, value}, is_used});
  });
}

}  // namespace craton::ptx
