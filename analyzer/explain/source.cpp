#include "analyzer/explain/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "analyzer/prove/loop_nest.hpp"
#include "classfile/bytecode.hpp"

namespace craton::analyzer {
namespace {

using classfile::Instruction;
using classfile::Opcode;

bool stands_for_stream(const Source& source) {
  return source.method.name == kProbeName || source.owner.name == "java/util/stream/OffloadJob";
}

// A phrase needs parentheses to stand in an expression.
std::string as_operand(std::string_view name) {
  return name.starts_with("the ") && !name.starts_with(kTheStream) ? fmt::format("({})", name) : std::string(name);
}

bool jumps(const Instruction& in) {
  return info(in.opcode).flow == classfile::Flow::Goto || info(in.opcode).flow == classfile::Flow::Branch;
}

// Names a local variable by the last store to it before some instruction.
class LocalNamer {
 public:
  explicit LocalNamer(const Source& source)
      : source_(source), code_(classfile::decode_all(source.method.code->bytecode)) {}

  std::string name(uint32_t slot, uint32_t bci) const {
    const auto sets_it = [&](const Instruction& in) { return is_store(in.opcode) && in.index == slot; };
    const auto here = std::ranges::lower_bound(code_, bci, {}, &Instruction::bci);
    const auto store = std::find_if(std::make_reverse_iterator(here), code_.rend(), sets_it);
    if (store == code_.rend()) return "a local variable";

    // One that the loop sets again is not what it began as.
    const auto latch = std::find_if(
        here, code_.end(), [&](const Instruction& in) { return jumps(in) && static_cast<uint32_t>(in.target) <= bci; });
    const bool keeps_its_value = latch == code_.end() || std::none_of(here, latch, sets_it);
    const std::optional<std::string> origin =
        store->opcode == Opcode::Astore && keeps_its_value ? operand_of(code_.rend() - store - 1) : std::nullopt;
    return origin ? *origin : "the variable set" + at(*store);
  }

 private:
  std::string at(const Instruction& in) const {
    const std::optional<int> line = source_.owner.line_of(*source_.method.code, in.bci);
    return line ? fmt::format(" at line {}", *line) : fmt::format(" at bytecode {}", in.bci);
  }

  // The reference on top of the stack before an instruction, if one simple expression has put it there.
  std::optional<std::string> operand_of(size_t position) const {
    const auto jumps_here = [&](const Instruction& in) {
      return jumps(in) && static_cast<uint32_t>(in.target) == code_[position].bci;
    };
    if (position == 0 || std::ranges::any_of(code_, jumps_here)) return std::nullopt;
    const Instruction& in = code_[position - 1];
    const auto member = [&] { return source_.owner.pool.member(in.index).name; };
    switch (in.opcode) {
      case Opcode::Aload: return source_.variable(in.index, in.bci);
      case Opcode::Checkcast: return operand_of(position - 1);
      case Opcode::Getstatic: return name_of_field(member());
      case Opcode::Getfield: return name_of_field(operand_of(position - 1).value_or("this"), member());
      case Opcode::Invokevirtual:
      case Opcode::Invokeinterface:
      case Opcode::Invokestatic:
        if (member() == "iterator" && in.opcode != Opcode::Invokestatic) return operand_of(position - 1);
        return fmt::format("{}()", member());
      case Opcode::Invokespecial: {
        const std::string_view klass = source_.owner.pool.member(in.index).class_name;
        if (member() != "<init>") return fmt::format("{}()", member());
        return fmt::format("the {} made{}", klass.substr(klass.find_last_of("/$") + 1), at(in));
      }
      case Opcode::Newarray:
      case Opcode::Anewarray:
      case Opcode::Multianewarray: return "the array made" + at(in);
      default: return std::nullopt;
    }
  }

  const Source& source_;
  std::vector<Instruction> code_;
};

// The innermost line of the user's own in the calls that have been inlined at a position.
std::optional<SourceLine> inlined_line(const Source& source, ir::Position position) {
  for (; position.inlining != 0; position = source.inlinings[position.inlining - 1].call) {
    const Method& callee = source.inlinings[position.inlining - 1].method;
    if (!is_written_by_user(*source.world, callee)) continue;
    std::optional<SourceLine> line = Source{source.world->source_of(callee), *callee.info}.line(position.bci);
    if (line) return line;
  }
  return std::nullopt;
}

uint32_t outermost_bci(const Source& source, ir::Position position) {
  while (position.inlining != 0) position = source.inlinings[position.inlining - 1].call;
  return position.bci;
}

}  // namespace

bool is_written_by_user(ir::World& world, const Method& method) {
  const classfile::ClassFile& owner = *world.file_of(method.holder);
  return !world.is_jdk(method.holder) && ((owner.access & classfile::kSynthetic) == 0 || !owner.source_file.empty());
}

std::optional<SourceLine> Source::line(ir::Position position) const {
  if (std::optional<SourceLine> inlined = inlined_line(*this, position)) return inlined;
  const uint32_t bci = outermost_bci(*this, position);
  const std::optional<int> number = owner.line_of(*method.code, bci);
  if (!number || owner.source_file.empty()) return std::nullopt;
  const std::string_view folders = owner.name.substr(0, owner.name.rfind('/') + 1);
  return SourceLine{fmt::format("{}{}", folders, owner.source_file), *number};
}

std::string Source::where(ir::Position position) const {
  if (stands_for_stream(*this)) {
    const std::optional<SourceLine> inlined = inlined_line(*this, position);
    if (!inlined) return std::string(kTheStream);
    return fmt::format("{}:{}", inlined->file.substr(inlined->file.rfind('/') + 1), inlined->number);
  }
  const uint32_t bci = outermost_bci(*this, position);
  const std::string file =
      owner.source_file.empty() ? classfile::binary_name(owner.name) : std::string(owner.source_file);
  if (const std::optional<int> number = owner.line_of(*method.code, bci)) return fmt::format("{}:{}", file, *number);
  return fmt::format("{}(bytecode {})", title(), bci);
}

std::string Source::variable(uint32_t slot, uint32_t bci) const {
  if (!slot_names.empty()) return slot_names[slot];
  if (slot == 0 && (method.access & classfile::kStatic) == 0) return "this";
  if (slot >= method.code->max_locals) return "an intermediate value";
  if (const std::optional<std::string_view> name = owner.local_name(*method.code, slot, bci)) return std::string(*name);
  const std::vector<std::string_view> arguments = classfile::argument_slots(method);
  if (slot >= arguments.size() || arguments[slot] == "V") return LocalNamer(*this).name(slot, bci);
  const int receivers = (method.access & classfile::kStatic) != 0 ? 0 : 1;
  const int64_t number = slot + 1 - receivers - std::count(arguments.begin(), arguments.begin() + slot, "V");
  if (!stands_for_stream(*this)) return fmt::format("parameter {}", number);
  return number <= kStreamParameters ? std::string(kTheStream)
                                     : fmt::format("{}{}", kCapturedValue, number - kStreamParameters);
}

Rejected Source::reject(Reason reason, ir::Position position, std::string cause, std::string fix) const {
  return {reason, where(position), std::move(cause), std::move(fix)};
}

std::string name_of_field(std::string_view field) {
  if (field.starts_with("this$")) return "this";
  if (field.starts_with("val$")) return std::string(field.substr(4));
  if (field.starts_with("arg$")) return fmt::format("{}{}", kCapturedValue, field.substr(4));
  if (field.starts_with("$SwitchMap$") || field.starts_with("$SWITCH_TABLE$")) return "the table of a switch";
  return std::string(field == "$VALUES" ? "values()" : field);
}

std::string name_of_field(std::string_view holder, std::string_view field) {
  const std::string name = name_of_field(field);
  // What a lambda or an inner class captures is no part of it in the source.
  return holder == "this" || name != field ? name : fmt::format("{}.{}", as_operand(holder), name);
}

std::string name_of_element(std::string_view array, std::string_view subscript) {
  return fmt::format("{}[{}]", as_operand(array), subscript);
}

Nest locate_nest(const Source& source, const ir::Function& fn, const ir::Loop& loop) {
  Nest nest;
  nest.header_bci = fn[find_state(fn, loop.header)].position.bci;
  nest.where = source.where(nest.header_bci);
  for (const ir::BlockId latch : loop.latches) {
    if (fn.terminator(latch).op != ir::Op::Try) nest.latch_bcis.push_back(fn.terminator(latch).position.bci);
  }
  for (const auto [from, to] : loop.exits) {
    const ir::Inst& branch = fn.terminator(from);
    if (branch.op != ir::Op::Branch || (!nest.exits.empty() && std::ranges::count(loop.latches, from) == 0)) continue;
    // A block's first instruction may stand for a later bytecode than its first.
    const classfile::Instruction in = classfile::decode(source.method.code->bytecode, branch.position.bci);
    const auto [nearer, farther] = std::minmax({in.next, static_cast<uint32_t>(in.target)});
    nest.exits.emplace_back(branch.position.bci, fn[fn.blocks[to].insts[0]].position.bci >= farther ? farther : nearer);
  }
  return nest;
}

}  // namespace craton::analyzer
