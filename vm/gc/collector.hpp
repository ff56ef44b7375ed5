#pragma once

#include "vm/runtime/hooks.hpp"

namespace craton::vm {

void collect_garbage(Thread& thread);
// A full collection. The caller has stopped the world.
void collect_stopped(Thread& thread, SoftReferences soft);

// References that the collector has cleared, chained through `discovered`, for Java's Reference Handler.
bool has_pending_references();
Object* take_pending_references();
void wait_for_pending_references(Thread& thread);

}  // namespace craton::vm
