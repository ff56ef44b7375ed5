#pragma once

#include "ir/core/function.hpp"

namespace craton::analyzer {

// Gives a counter from zero to each inner loop that walks running cursors over a distance which the host knows, as in
// `end = b + n; while (b < end) c[k++] += a[b++]`. The host then knows its trips, and where it leaves each cursor.
// That is right only if the bound has not wrapped, which a new check ahead of the loop makes sure of.
// `fn` is optimised. Returns whether it changed anything.
bool count_cursor_loops(ir::Function& fn);

}  // namespace craton::analyzer
