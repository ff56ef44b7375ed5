#include "ir/core/function.hpp"

#include <utility>

namespace craton::ir {
namespace {

ptrdiff_t position_of(const std::vector<BlockId>& blocks, BlockId block) {
  return std::ranges::find(blocks, block) - blocks.begin();
}

void place(Function& fn, ValueId value, BlockId block) {
  std::vector<ValueId>& list = fn.blocks[block].insts;
  auto at = list.end();
  if (fn[value].op == Op::Phi) {
    at = std::ranges::find_if(list, [&](ValueId other) { return fn[other].op != Op::Phi; });
  } else if (!list.empty() && fn[list.back()].effect() == Effect::Ends) {
    --at;
  }
  list.insert(at, value);
  fn[value].block = block;
}

}  // namespace

Type type_of(classfile::Type java_type) {
  switch (java_type) {
    case classfile::Type::Void: return Type::Void;
    case classfile::Type::Long: return Type::Long;
    case classfile::Type::Float: return Type::Float;
    case classfile::Type::Double: return Type::Double;
    case classfile::Type::Reference: return Type::Ref;
    default: return Type::Int;
  }
}

size_t alias_class(Element element) {
  return element == Element::Boolean ? 0 : std::string_view("BCSIJFDL").find(static_cast<char>(element));
}

size_t alias_class(const Inst& access) {
  constexpr size_t kOfArrays = 8;
  if (info(access.op).immediate != Immediate::Symbol) return alias_class(access.element());
  return kOfArrays + access.immediate % (kAliasClasses - kOfArrays);
}

std::optional<Bits> Function::constant(ValueId value) const {
  if (insts[value].op != Op::Const) return std::nullopt;
  return insts[value].immediate;
}

ValueId Function::incoming(ValueId phi, BlockId predecessor) const {
  return insts[phi].operands[position_of(blocks[insts[phi].block].predecessors, predecessor)];
}

std::vector<ValueId> Function::phis(BlockId block) const {
  const std::vector<ValueId>& list = blocks[block].insts;
  return {list.begin(), std::ranges::find_if(list, [&](ValueId value) { return insts[value].op != Op::Phi; })};
}

int64_t Function::add_symbol(const Symbol& symbol) {
  const int64_t index = std::ranges::find(symbols, symbol) - symbols.begin();
  if (index == std::ssize(symbols)) symbols.push_back(symbol);
  return index;
}

BlockId Function::add_block() {
  blocks.emplace_back();
  return blocks.size() - 1;
}

ValueId Function::add(BlockId block, Inst inst) {
  insts.push_back(std::move(inst));
  place(*this, insts.size() - 1, block);
  return insts.size() - 1;
}

ValueId Function::add_before(ValueId next, Inst inst) {
  inst.position = insts[next].position;
  inst.block = insts[next].block;
  std::vector<ValueId>& list = blocks[inst.block].insts;
  list.insert(std::ranges::find(list, next), insts.size());
  insts.push_back(std::move(inst));
  return insts.size() - 1;
}

ValueId Function::add_constant(Type type, Bits bits) {
  const ValueId value = insts.size();
  insts.push_back({.op = Op::Const, .type = type, .immediate = bits, .block = kEntry});
  blocks[kEntry].insts.insert(blocks[kEntry].insts.begin(), value);
  return value;
}

void Function::move(ValueId value, BlockId block) {
  erase(value);
  place(*this, value, block);
}

void Function::erase(ValueId value) { std::erase(blocks[std::exchange(insts[value].block, kNoBlock)].insts, value); }

void Function::sweep() {
  for (BlockId block = 0; block < blocks.size(); ++block) {
    std::erase_if(blocks[block].insts, [&](ValueId value) { return insts[value].block != block; });
  }
}

void Function::replace_uses(ValueId value, ValueId replacement) {
  for (Inst& inst : insts) std::ranges::replace(inst.operands, value, replacement);
}

void Function::add_edge(BlockId from, BlockId to) {
  blocks[from].successors.push_back(to);
  blocks[to].predecessors.push_back(from);
}

void Function::remove_edge(BlockId from, BlockId to) {
  const ptrdiff_t position = position_of(blocks[to].predecessors, from);
  for (const ValueId phi : phis(to)) insts[phi].operands.erase(insts[phi].operands.begin() + position);
  std::erase(blocks[to].predecessors, from);
  std::erase(blocks[from].successors, to);
}

BlockId Function::split_edge(BlockId from, BlockId to) {
  const BlockId middle = add_block();
  add(middle, {.op = Op::Jump, .position = terminator(from).position});
  blocks[middle].predecessors = {from};
  blocks[middle].successors = {to};
  std::ranges::replace(blocks[from].successors, to, middle);
  std::ranges::replace(blocks[to].predecessors, from, middle);
  return middle;
}

BlockId Function::funnel(const std::vector<BlockId>& sources, BlockId to) {
  const BlockId middle = add_block();
  add(middle, {.op = Op::Jump, .position = terminator(sources[0]).position});
  for (const ValueId phi : phis(to)) {
    Inst merged = {.op = Op::Phi, .type = insts[phi].type, .position = insts[phi].position};
    for (const BlockId source : sources) merged.operands.push_back(incoming(phi, source));
    const ValueId value = add(middle, std::move(merged));
    insts[phi].operands.push_back(value);
  }
  add_edge(middle, to);
  for (const BlockId source : sources) {
    std::ranges::replace(blocks[source].successors, to, middle);
    remove_edge(source, to);
  }
  blocks[middle].predecessors = sources;
  return middle;
}

void Function::keep_only_edge(BlockId block, BlockId successor) {
  for (const BlockId other : std::vector(blocks[block].successors)) {
    if (other != successor) remove_edge(block, other);
  }
  Inst& last = insts[blocks[block].insts.back()];
  last.op = Op::Jump;
  last.operands.clear();
  last.immediate = 0;
}

std::vector<uint32_t> reverse_postorder(const std::vector<std::vector<uint32_t>>& successors, uint32_t first) {
  std::vector<uint32_t> order;
  std::vector<bool> seen(successors.size());
  std::vector<std::pair<uint32_t, size_t>> path = {{first, 0}};
  seen[first] = true;
  while (!path.empty()) {
    auto& [node, visited] = path.back();
    if (visited == successors[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const uint32_t next = successors[node][visited++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<BlockId> reverse_postorder(const Function& fn) {
  std::vector<std::vector<BlockId>> successors;
  successors.reserve(fn.blocks.size());
  for (const Block& block : fn.blocks) {
    successors.push_back(block.successors);
    if (!block.insts.empty() && fn[block.insts.back()].op == Op::Try) std::ranges::reverse(successors.back());
  }
  return reverse_postorder(successors);
}

void Replacements::add(ValueId value, ValueId replacement) {
  if (value >= replacement_.size()) replacement_.resize(value + 1, kNoValue);
  replacement_[value] = replacement;
}

ValueId Replacements::resolve(ValueId value) const {
  while (value < replacement_.size() && replacement_[value] != kNoValue) value = replacement_[value];
  return value;
}

bool Replacements::apply(Function& fn) const {
  if (replacement_.empty()) return false;
  for (ValueId value = 0; value < fn.insts.size(); ++value) {
    if (resolve(value) != value) fn[value].block = kNoBlock;
    for (ValueId& operand : fn[value].operands) operand = resolve(operand);
  }
  fn.sweep();
  return true;
}

std::vector<std::vector<ValueId>> find_users(const Function& fn) {
  std::vector<std::vector<ValueId>> users(fn.insts.size());
  for (const Block& block : fn.blocks) {
    for (const ValueId user : block.insts) {
      for (const ValueId operand : fn[user].operands) {
        if (operand != kNoValue) users[operand].push_back(user);
      }
    }
  }
  return users;
}

}  // namespace craton::ir
