#pragma once

#include "ir/core/function.hpp"
#include "vm/runtime/code.hpp"
#include "vm/runtime/offload_hook.hpp"

// On-stack replacement: code that the interpreter enters at the header of a loop.
namespace craton::jit {

struct LoopEntry {
  // The sites whose loops lie around that one. Control comes into the middle of such a loop, so its header may have
  // lost phis, or be no header at all.
  std::vector<const vm::LoopSite*> enclosing_sites;
  // The loops around it come back to its header as its own latches do, and would hide its counter. This is the header
  // that they get instead, if there is a need.
  ir::BlockId outer_header = ir::kNoBlock;
};

// `fn` starts at the loop.
LoopEntry prepare_loop_entry(ir::Function& fn, const vm::Translation& translation);

// Whether an edge from that block to the site's header continues its loop.
bool is_latch(const ir::Function& fn, ir::BlockId block, const vm::LoopSite& site);

}  // namespace craton::jit
