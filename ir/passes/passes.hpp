#pragma once

#include <span>

#include "ir/core/loops.hpp"

// A pass may renumber values and blocks. One that returns a bool says whether it changed anything.
namespace craton::ir {

// Drops unreachable blocks and erased instructions, and numbers the rest in reverse postorder.
void compact(Function& fn);

// Replaces each phi that can only ever have one value with that value.
bool remove_trivial_phis(Function& fn);

bool remove_dead_code(Function& fn);

// Folds constants, applies algebraic identities, and shares equal values, checks and loads. Afterwards a constant
// is the second operand of a commutative op or a comparison, and integer x - c is x + -c.
bool simplify_values(Function& fn);

// Whether a check has constant operands that satisfy it.
bool always_passes(const Function& fn, const Inst& check);

// Resolves constant branches, joins straight lines of blocks, and turns short branches without effects into selects.
bool simplify_branches(Function& fn);

// Gives each loop a preheader and a single latch, and splits each edge from a block with several successors to one
// with several predecessors.
void canonicalize_loops(Function& fn);

// Moves each Pure instruction out of every loop in which its operands do not change. Needs canonical loops.
// The checks and loads that a header starts with go too, if nothing in the loop can change their outcome.
bool hoist_invariants(Function& fn);

// The same for some blocks of one loop, in reverse postorder. A check that moves takes `state`.
// With `dominators` it speculates: every check and load that each full iteration makes goes, though the loop may not
// come to it, and so does whatever those have made safe.
bool hoist_from(Function& fn, const Loops& loops, LoopId id, std::span<const BlockId> blocks, ValueId state,
                const Dominators* dominators = nullptr);

// One round of the passes that keep to a loop's shape, for code that another compiler will finish. Afterwards loops are
// canonical.
void simplify(Function& fn);

// All of the above, until nothing changes. Afterwards loops are canonical, constants are in the entry block, nothing is
// erased or unreachable, and both blocks and values are numbered in reverse postorder, with the blocks of a loop
// together.
void optimize(Function& fn);

}  // namespace craton::ir
