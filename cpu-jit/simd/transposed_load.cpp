#include "cpu-jit/simd/transposed_load.hpp"

#include <algorithm>

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

// Nothing may keep a later trip from loading what is fetched for it, nor change that.
bool is_steady(const ir::Function& body, const ir::Loop& loop, const ir::CountedLoop& counted,
               const Divergence& divergence) {
  const auto has_check = [&](ir::BlockId block) {
    return std::ranges::any_of(body.blocks[block].insts,
                               [&](ValueId value) { return body[value].effect() == ir::Effect::Throws; });
  };
  return loop.children.empty() && loop.exits.size() == 1 && ir::counts_by_one(body, counted) &&
         counted.condition == ir::Condition::Lt && divergence.shape(counted.tested).is_uniform() &&
         divergence.shape_in(counted.test, counted.bound).is_uniform() && std::ranges::none_of(loop.blocks, has_check);
}

bool may_change(const analyzer::KernelPlan& plan, const ir::Loop& loop, const ir::Inst& load) {
  const ir::Function& body = plan.body;
  return std::ranges::any_of(loop.blocks, [&](ir::BlockId block) {
    return std::ranges::any_of(body.blocks[block].insts, [&](ValueId value) {
      const ir::Inst& store = body[value];
      return ir::is_store(store.op) &&
             (plan.may_alias ? store.element() == load.element()
                             : analyzer::array_of(body, store) == analyzer::array_of(body, load));
    });
  });
}

std::vector<int32_t> counting(int count, int first = 0, int step = 1) {
  std::vector<int32_t> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + i * step;
  return values;
}

}  // namespace

TransposedLoads find_transposed_loads(const analyzer::KernelPlan& plan, const Divergence& divergence,
                                      VectorSet vectors) {
  TransposedLoads found;
  if (vectors < VectorSet::Avx2) return found;
  // Only AVX-512 can mask a load of narrow elements.
  const auto is_wanted = [&](ir::Element element) {
    return classfile::size_of(element) >= 4 || vectors == VectorSet::Avx512;
  };
  const ir::Function& body = plan.body;
  const ir::Dominators dominators(body);
  const ir::Loops loops(body, dominators);
  for (ir::LoopId id = 0; id < loops.all().size(); ++id) {
    const ir::Loop& loop = loops[id];
    const std::optional<ir::CountedLoop> counted = ir::find_counted_loop(body, dominators, loops, id);
    if (!counted || !is_steady(body, loop, *counted, divergence)) continue;
    const ir::Recurrences recurrences(body, loops, id);
    for (const ir::BlockId block : loop.blocks) {
      if (!dominators.dominates(counted->body, block) || !dominators.dominates(block, loop.latches[0])) continue;
      for (const ValueId value : body.blocks[block].insts) {
        const ir::Inst& load = body[value];
        if (load.op != Op::Load || !is_wanted(load.element()) || !divergence.is_far_apart(load)) continue;
        if (load.type == Type::Ref || loops.contains(id, body[load.operands[0]].block)) continue;
        const std::optional<ir::Recurrence> index = recurrences.of(load.operands[1]);
        if (!index || index->stride.as_constant() != 1 || may_change(plan, loop, load)) continue;
        found.emplace(value, TransposedLoad{*counted, loop.preheader, index->start});
      }
    }
  }
  return found;
}

// With AVX-512 a piece is a cache line's worth, which rows that compete for one set of the cache need only once.
Transposer::Transposer(const Lanes& lanes, ir::Element element, Type counter)
    : lanes_(lanes),
      element_(element),
      piece_(std::min(lanes.count, (lanes.vectors == VectorSet::Avx512 ? 64 : 16) / classfile::size_of(element))),
      start_(lanes.out.variable(type_name(counter))),
      columns_(lanes.out.variable(fmt::format("[{} x {}]", piece_, element_name(element, lanes.count)))) {}

std::string Transposer::load(std::string firsts, const std::string& counter, const std::string& bound,
                             const Mask& mask) const {
  KernelWriter& out = lanes_.out;
  const std::string vector = element_name(element_, lanes_.count);
  const auto column = [&](const std::string& number) {
    return Variable{out.value("getelementptr {}, ptr {}, i32 {}", vector, columns_.address, number), vector};
  };
  const auto as_int = [&](const std::string& trips) {
    return start_.type == "i32" ? trips : out.value("trunc i64 {} to i32", trips);
  };
  const std::string made = as_int(out.value("sub {} {}, {}", start_.type, counter, out.get(start_)));
  const std::string phase = out.value("and i32 {}, {}", made, piece_ - 1);
  const std::string ready = out.new_label();
  out.jump_if(out.value("icmp ne i32 {}, 0", phase), ready);

  if (mask != kAllLanes) {
    // An idle lane's row may not exist, so it reads that of one which is active.
    const std::string lane = out.value("call i{0} @llvm.cttz(i{0} {1}, i1 true)", lanes_.count, lanes_.bits(mask));
    const std::string safe =
        out.value("extractelement {} {}, i{} {}", lanes_.type(Type::Ref), firsts, lanes_.count, lane);
    const std::string choices[] = {mask, firsts, lanes_.splat(Type::Ref, safe)};
    firsts = write_arithmetic(out, {Op::Select, Type::Ref, Type::Bool}, choices, lanes_.count);
  }
  // A loop that stays within an array has fewer trips left than an Int can count.
  const std::string left = as_int(out.value("sub {} {}, {}", start_.type, bound, counter));
  const std::vector<std::string> columns = transpose(load_pieces(firsts, made, left));
  for (int i = 0; i < piece_; ++i) out.set(column(std::to_string(i)), columns[i]);
  out.jump(ready);
  out.begin_block(ready);
  return widen(out, element_, out.get(column(phase)), lanes_.count);
}

std::vector<std::string> Transposer::load_pieces(const std::string& firsts, const std::string& made,
                                                 const std::string& left) const {
  KernelWriter& out = lanes_.out;
  const Lanes along(out, piece_, lanes_.vectors);
  const std::string element = element_name(element_);
  const Mask within = out.value("icmp ult {}, {}", int_vector(counting(piece_)), along.splat(Type::Int, left));
  const auto first_of = [&](int lane) {
    return out.value("extractelement {} {}, i32 {}", lanes_.type(Type::Ref), firsts, lane);
  };
  // The processor's own prefetcher cannot follow so many rows, and the next gang's mostly come after these.
  const auto number_of = [&](int lane) { return out.value("ptrtoint ptr {} to i64", first_of(lane)); };
  const std::string second = number_of(1);
  const std::string distance = out.value("sub i64 {}, {}", second, number_of(0));
  // Rows that are whole pages apart would only push one another out.
  const std::string compete = out.value("icmp eq i64 {}, 0", out.value("and i64 {}, 4095", distance));
  const std::string ahead =
      out.value("select i1 {}, i64 0, i64 {}", compete, out.value("mul i64 {}, {}", distance, lanes_.count));
  std::vector<std::string> pieces;
  for (int lane = 0; lane < lanes_.count; ++lane) {
    const std::string at = out.value("getelementptr {}, ptr {}, i32 {}", element, first_of(lane), made);
    out.line("call void @llvm.prefetch(ptr {}, i32 0, i32 3, i32 1)",
             out.value("getelementptr i8, ptr {}, i64 {}", at, ahead));
    pieces.push_back(out.value("call {0} @llvm.masked.load(ptr {1}, i32 {2}, {3} {4}, {0} {5})",
                               element_name(element_, piece_), at, classfile::size_of(element_), along.type(Type::Bool),
                               within, kZeros));
  }
  return pieces;
}

// Laid end to end, the pieces have an element's row in the high bits of its position and its column in the low bits.
// Putting the even positions before the odd ones rotates those bits by one.
std::vector<std::string> Transposer::transpose(std::vector<std::string> pieces) const {
  const auto pair_up = [&](const std::vector<std::string>& vectors, int length, const std::vector<int32_t>& picks,
                           std::vector<std::string>& results) {
    for (size_t i = 0; i < vectors.size(); i += 2) {
      results.push_back(lanes_.out.value("shufflevector {0} {1}, {0} {2}, {3}", element_name(element_, length),
                                         vectors[i], vectors[i + 1], int_vector(picks)));
    }
  };
  for (int length = piece_; length < lanes_.count; length *= 2)
    pair_up(std::exchange(pieces, {}), length, counting(2 * length), pieces);
  for (int rotated = 1; rotated < piece_; rotated *= 2) {
    const std::vector<std::string> vectors = std::exchange(pieces, {});
    for (const int parity : {0, 1}) pair_up(vectors, lanes_.count, counting(lanes_.count, parity, 2), pieces);
  }
  return pieces;
}

}  // namespace craton::jit
