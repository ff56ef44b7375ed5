#include "ptx-emitter/print/peephole.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>

namespace craton::ptx {
namespace {

using Code = std::vector<Instruction>;
using Counts = std::unordered_map<std::string, size_t>;

template <typename Visit>
void for_each_read(Instruction& instruction, Visit&& visit) {
  if (instruction.is_label()) return;
  for (Operand& source : instruction.sources) visit(source);
  if (instruction.guard) visit(*instruction.guard);
}

template <typename Visit>
void for_each_operand(Instruction& instruction, Visit&& visit) {
  for_each_read(instruction, visit);
  for (Operand& result : instruction.results) visit(result);
}

size_t count_mentions(Instruction& instruction, const std::string& name) {
  size_t count = 0;
  for_each_operand(instruction, [&](const Operand& operand) { count += operand.name == name; });
  return count;
}

// Labels that no branch names, and results that nothing reads.
bool remove_unused(Code& code) {
  Counts reads;
  for (Instruction& instruction : code) for_each_read(instruction, [&](const Operand& read) { ++reads[read.name]; });
  const auto unread = [&](const Operand& operand) { return !reads.contains(operand.name); };
  return std::erase_if(code, [&](const Instruction& instruction) {
           const std::vector<Operand>& defined = instruction.is_label() ? instruction.sources : instruction.results;
           return !defined.empty() && std::ranges::all_of(defined, unread);
         }) != 0;
}

// Computes the source of the move at `move` straight into its destination, if the source lives only in the straight
// code before the move, and the destination is not mentioned meanwhile.
bool coalesce(Code& code, size_t move, Counts& mentions) {
  const std::string from = code[move].sources[0].name;
  const std::string to = code[move].results[0].name;
  size_t seen = 1;
  for (size_t at = move; at-- > 0;) {
    if (code[at].is_label() || code[at].is_branch()) break;
    seen += count_mentions(code[at], from);
    if (code[at].results.size() == 1 && code[at].results[0].name == from) {
      if (seen != mentions.at(from) || count_mentions(code[at], from) != 1) return false;
      mentions[to] += seen - 2;
      for (; at < move; ++at) {
        for_each_operand(code[at], [&](Operand& operand) {
          if (operand.name == from) operand.name = to;
        });
      }
      return true;
    }
    if (count_mentions(code[at], to) != 0) return false;
  }
  return false;
}

void coalesce_moves(Code& code) {
  Counts mentions;
  for (Instruction& instruction : code) {
    for_each_operand(instruction, [&](const Operand& operand) { ++mentions[operand.name]; });
  }
  for (size_t at = 0; at < code.size();) {
    const Instruction& move = code[at];
    const bool plain = move.opcode.starts_with("mov.") && move.results.size() == 1 && move.sources.size() == 1;
    if (plain && coalesce(code, at, mentions)) {
      code.erase(code.begin() + at);
    } else {
      ++at;
    }
  }
}

bool is_jump(const Instruction& instruction) { return instruction.is_branch() && !instruction.guard; }

// Whether `label` is among the labels that start at `at`.
bool labels(const Code& code, size_t at, const Operand& label) {
  for (; code[at].is_label(); ++at) {
    if (code[at].sources[0].name == label.name) return true;
  }
  return false;
}

// Follows forward jumps only, so an endless empty loop is left alone.
void thread_jumps(Code& code) {
  std::unordered_map<std::string, std::string> destinations;
  std::optional<std::string> onward;
  for (size_t at = code.size(); at-- > 0;) {
    if (code[at].is_label()) {
      const std::string& name = code[at].sources[0].name;
      destinations[name] = onward.value_or(name);
    } else if (const auto found = is_jump(code[at]) ? destinations.find(code[at].sources[0].name) : destinations.end();
               found != destinations.end()) {
      onward = found->second;
    } else {
      onward.reset();
    }
  }
  for (Instruction& instruction : code) {
    if (instruction.is_branch()) instruction.sources[0].name = destinations.at(instruction.sources[0].name);
  }
}

bool remove_needless_branches(Code& code) {
  Code kept;
  for (size_t at = 0; at < code.size(); ++at) {
    Instruction& instruction = code[at];
    if (!kept.empty() && is_jump(kept.back()) && !instruction.is_label() && at + 1 < code.size()) continue;
    if (instruction.is_branch() && labels(code, at + 1, instruction.sources[0])) continue;
    if (instruction.is_branch() && instruction.guard && is_jump(code[at + 1]) &&
        labels(code, at + 2, instruction.sources[0])) {
      instruction.sources = code[++at].sources;
      instruction.guard_holds = !instruction.guard_holds;
    }
    kept.push_back(std::move(instruction));
  }
  const bool changed = kept.size() != code.size();
  code = std::move(kept);
  return changed;
}

}  // namespace

void tidy(std::vector<Instruction>& code) {
  do {
    thread_jumps(code);
    while (remove_unused(code)) {
    }
    coalesce_moves(code);
  } while (remove_needless_branches(code));
}

}  // namespace craton::ptx
