#pragma once

#include "analyzer/kernel/kernel_plan.hpp"
#include "ptx-emitter/print/assembler.hpp"

// A block's own bins for one histogram. All its threads clear them together, and merge them together.
namespace craton::ptx {

// The thread's number in its block, in the order of warps and lanes; and how many the block has.
std::array<Operand, 2> place_in_block(Assembler& out);

struct BlockBins {
  analyzer::Reduction fold;
  Operand shared;  // The addresses of element 0.
  Operand global;
  Operand first;  // The bin of the array that the first shared one stands for.
  Operand count;
};

// The caller puts a barrier after the one, and before the other.
void clear_bins(Assembler& out, const BlockBins& bins);
void merge_bins(Assembler& out, const BlockBins& bins);

}  // namespace craton::ptx
