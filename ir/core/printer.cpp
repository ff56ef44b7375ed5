#include "ir/core/printer.hpp"

#include <fmt/core.h>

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

class Printer {
 public:
  // Values are numbered as they appear, so that the text does not depend on what was erased.
  explicit Printer(const Function& fn) : fn_(fn), numbers_(fn.insts.size()) {
    uint32_t next = 0;
    for (const Block& block : fn.blocks) {
      for (const ValueId value : block.insts) {
        if (fn[value].op != Op::Const && is_named(fn[value])) numbers_[value] = next++;
      }
    }
  }

  std::string line(ValueId value) const {
    const Inst& inst = fn_[value];
    std::string text = is_named(inst) ? fmt::format("  {}: {} = ", name(value), name_of(inst.type)) : "  ";
    text += info(inst.op).text;
    switch (info(inst.op).immediate) {
      case Immediate::Index: text += fmt::format(".{}", inst.immediate); break;
      case Immediate::Condition: text += fmt::format(".{}", kConditions[inst.immediate]); break;
      case Immediate::Element:
        text += fmt::format(".{}", inst.element() == Element::Reference ? "ref" : classfile::keyword(inst.element()));
        break;
      case Immediate::Pool: text += fmt::format(".#{}", inst.immediate); break;
      case Immediate::Symbol: text += fmt::format(".{}", fn_.symbol_of(inst).name); break;
      case Immediate::Skew:
      case Immediate::Bits:
      case Immediate::None: break;
    }

    const Block& block = fn_.blocks[inst.block];
    const char* separator = " ";
    for (size_t i = 0; i < inst.operands.size(); ++i, separator = ", ") {
      text += separator + name(inst.operands[i]);
      if (inst.op == Op::Phi) text += fmt::format(" from b{}", block.predecessors[i]);
    }
    for (size_t i = 0; inst.effect() == Effect::Ends && i < block.successors.size(); ++i, separator = ", ") {
      text += fmt::format("{}b{}", separator, block.successors[i]);
    }
    if (inst.state != kNoValue) text += " else " + name(inst.state);
    return text + "\n";
  }

 private:
  std::string name(ValueId value) const {
    if (value == kNoValue) return "_";
    return fn_[value].op == Op::Const ? constant_text(fn_[value]) : fmt::format("%{}", numbers_[value]);
  }

  const Function& fn_;
  std::vector<uint32_t> numbers_;
};

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::string_view kNames[] = {"void", "bool", "int", "long", "float", "double", "ref"};
  return kNames[static_cast<size_t>(type)];
}

std::string print(const Function& fn) {
  const Printer printer(fn);
  std::string text;
  for (BlockId block = 0; block < fn.blocks.size(); ++block) {
    text += fmt::format("b{}:\n", block);
    for (const ValueId value : fn.blocks[block].insts) {
      if (fn[value].op != Op::Const) text += printer.line(value);
    }
  }
  return text;
}

}  // namespace craton::ir
