#include "ir/core/printer.hpp"

#include <fmt/core.h>

#include "ir/core/lanes.hpp"

namespace craton::ir {
namespace {

constexpr std::string_view kConditions[] = {"eq", "ne", "lt", "ge", "gt", "le"};

std::string constant_text(const Inst& inst) {
  switch (inst.type) {
    case Type::Bool: return inst.immediate != 0 ? "true" : "false";
    case Type::Long: return fmt::format("{}L", inst.immediate);
    case Type::Float: return fmt::format("{}f", as_float(inst.immediate));
    case Type::Double: return fmt::format("{}d", as_double(inst.immediate));
    case Type::Ref: return inst.immediate == 0 ? "null" : "object";
    default: return std::to_string(inst.immediate);
  }
}

bool is_named(const Inst& inst) {
  return inst.type != Type::Void || inst.op == Op::FrameState || inst.op == Op::FlaggedState || inst.op == Op::Call;
}

std::string lanes_text(const LaneOp& how) {
  const std::string op = how.op != Op::Const ? fmt::format(".{}", info(how.op).text) : "";
  return how.result.count != 0 ? fmt::format("{}.{}x{}", op, classfile::keyword(how.result.element), how.result.count)
                               : op;
}

std::string immediate_text(const Function& fn, const Inst& inst) {
  switch (info(inst.op).immediate) {
    case Immediate::Index: return fmt::format(".{}", inst.immediate);
    case Immediate::Condition: return fmt::format(".{}", kConditions[inst.immediate]);
    case Immediate::Element:
      return fmt::format(".{}", inst.element() == Element::Reference ? "ref" : classfile::keyword(inst.element()));
    case Immediate::Pool: return fmt::format(".#{}", inst.immediate);
    case Immediate::Symbol: return fmt::format(".{}", fn.symbol_of(inst).name);
    case Immediate::Lanes: return lanes_text(LaneOp::of(inst));
    default: return "";
  }
}

std::string line_of(const Function& fn, ValueId value, const std::vector<std::string>& names) {
  const Inst& inst = fn[value];
  const Block& block = fn.blocks[inst.block];
  std::string text = is_named(inst) ? fmt::format("  {}: {} = ", names[value], name_of(inst.type)) : "  ";
  text.append(info(inst.op).text).append(immediate_text(fn, inst));
  const char* separator = " ";
  for (size_t i = 0; i < inst.operands.size(); ++i, separator = ", ") {
    text += separator + (inst.operands[i] != kNoValue ? names[inst.operands[i]] : "_");
    if (inst.op == Op::Phi) text += fmt::format(" from b{}", block.predecessors[i]);
  }
  for (size_t i = 0; inst.effect() == Effect::Ends && i < block.successors.size(); ++i, separator = ", ") {
    text += fmt::format("{}b{}", separator, block.successors[i]);
  }
  if (inst.state != kNoValue) text += " else " + names[inst.state];
  return text + "\n";
}

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::string_view kNames[] = {"void", "bool", "int", "long", "float", "double", "ref", "vector"};
  return kNames[static_cast<size_t>(type)];
}

std::string print(const Function& fn) {
  // Values are numbered as they appear, so that the text does not depend on what was erased.
  std::vector<std::string> names(fn.insts.size());
  for (uint32_t next = 0; const Block& block : fn.blocks) {
    for (const ValueId value : block.insts) {
      if (is_named(fn[value]))
        names[value] = fn[value].op == Op::Const ? constant_text(fn[value]) : fmt::format("%{}", next++);
    }
  }
  std::string text;
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    text += fmt::format("b{}:\n", block);
    for (const ValueId value : fn.blocks[block].insts) {
      if (fn[value].op != Op::Const) text += line_of(fn, value, names);
    }
  }
  return text;
}

}  // namespace craton::ir
