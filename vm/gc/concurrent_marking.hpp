#pragma once

#include "vm/gc/marking_team.hpp"
#include "vm/gc/root_set.hpp"

namespace craton::vm {

// Traces the old objects while Java runs, by incremental update: a traced object refers to an untraced one only from a
// dirty card or through a task that is yet to be done. So each young collection passes on its dirty cards and its
// roots, and the last pause, the *remark*, is a young collection for which only the traced objects are old.
//
// All its functions are for a stopped world. A collection calls `suspend` first and `resume` last.
class ConcurrentMarking {
 public:
  // Throws FatalError.
  explicit ConcurrentMarking(size_t threads);

  void suspend();
  void resume();

  // After a sweep.
  void start(const RootSet& roots);
  // After a young collection has marked, and before it cleans the cards.
  void note_changes(const RootSet& roots);

  // Whether this collection is to be the remark: all is traced, or the heap cannot wait.
  bool is_ready_for_remark();
  void hand_over_to(MarkingTeam& team);
  void abandon();

 private:
  void trace_roots(const RootSet& roots);

  MarkingTeam team_;
  bool has_kept_soft_referents_ = false;
};

}  // namespace craton::vm
