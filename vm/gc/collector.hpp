#pragma once

#include "vm/runtime/hooks.hpp"

namespace craton::vm {

// Once the heap exists. Throws FatalError.
void create_collector();
// The most threads that mark at a time.
size_t marking_threads();

// A full collection.
void collect_garbage(Thread& thread);
// The caller has stopped the world. It does nothing if there is no memory for the list of roots. A young collection
// may turn into the remark of concurrent marking.
void collect_stopped(Thread& thread, Collection kind);

}  // namespace craton::vm
