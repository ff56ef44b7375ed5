#pragma once

#include "vm/runtime/hooks.hpp"

namespace craton::vm {

class MarkingTeam;

// Once all that is strongly reachable is marked: keeps or clears the referents of the references that were discovered.
void process_references(MarkingTeam& team, Collection kind);

// For concurrent marking: marks the referents of discovered soft references if any full collection would keep them, and
// says whether there were any.
bool keep_soft_referents_early(MarkingTeam& team);

// References that the collector has cleared, chained through `discovered`, for Java's Reference Handler.
Object* first_pending_reference();
Object* take_pending_references();
void wait_for_pending_references(Thread& thread);

}  // namespace craton::vm
