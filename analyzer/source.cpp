#include "analyzer/source.hpp"

#include <fmt/core.h>

#include "analyzer/loop_nest.hpp"
#include "classfile/descriptor.hpp"

namespace craton::analyzer {

std::optional<SourceLine> Source::line(uint32_t bci) const {
  if (bci >= kInlinedLineUnit) return inlined_lines[bci / kInlinedLineUnit - 1];
  const std::optional<int> number = owner.line_of(*method.code, bci);
  if (!number || owner.source_file.empty()) return std::nullopt;
  const std::string_view folders = owner.name.substr(0, owner.name.rfind('/') + 1);
  return SourceLine{fmt::format("{}{}", folders, owner.source_file), *number};
}

std::string Source::where(uint32_t bci) const {
  bci %= kInlinedLineUnit;
  const std::string file =
      owner.source_file.empty() ? classfile::binary_name(owner.name) : std::string(owner.source_file);
  const std::optional<int> line = owner.line_of(*method.code, bci);
  return line ? fmt::format("{}:{}", file, *line) : fmt::format("{}:bci {}", file, bci);
}

std::string Source::variable(uint32_t slot, uint32_t bci) const {
  if (!slot_names.empty()) return slot_names[slot];
  if (slot == 0 && (method.access & classfile::kStatic) == 0) return "this";
  if (slot >= method.code->max_locals) return "an intermediate value";
  if (const std::optional<std::string_view> name = owner.local_name(*method.code, slot, bci)) return std::string(*name);
  uint32_t next_slot = (method.access & classfile::kStatic) != 0 ? 0 : 1;
  int number = 0;
  for (const std::string_view parameter : classfile::split_method_descriptor(method.descriptor).parameters) {
    ++number;
    if (next_slot == slot) return fmt::format("parameter {}", number);
    next_slot += slot_count(classfile::type_of(parameter));
  }
  return fmt::format("local {}", slot);
}

Rejected Source::reject(Reason reason, uint32_t bci, std::string cause, std::string fix) const {
  return {reason, where(bci), std::move(cause), std::move(fix)};
}

Nest locate_nest(const Source& source, const ir::Function& fn, const ir::Loop& loop) {
  Nest nest;
  nest.header_bci = fn[find_state(fn, loop.header)].bci;
  nest.where = source.where(nest.header_bci);
  for (const ir::BlockId latch : loop.latches) {
    if (fn.terminator(latch).op != ir::Op::Try) nest.latch_bcis.push_back(fn.terminator(latch).bci);
  }
  return nest;
}

}  // namespace craton::analyzer
