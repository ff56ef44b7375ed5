#include "vm/gc/concurrent_marking.hpp"

#include "vm/gc/references.hpp"

namespace craton::vm {

ConcurrentMarking::ConcurrentMarking(size_t threads) : team_(Marks::Traced, threads) {}

void ConcurrentMarking::suspend() { team_.shared().suspend(); }

void ConcurrentMarking::resume() { team_.shared().resume(); }

void ConcurrentMarking::trace_roots(const RootSet& roots) {
  Marker& marker = team_.leader();
  marker.mark_from_loaders();
  roots.for_each([&](Object* root) { marker.mark(root); });
  marker.give_all();
}

void ConcurrentMarking::start(const RootSet& roots) {
  heap->is_marking_concurrently = true;
  has_kept_soft_referents_ = false;
  trace_roots(roots);
}

void ConcurrentMarking::note_changes(const RootSet& roots) {
  team_.leader().mark_from_dirty_cards();
  trace_roots(roots);
}

// What soft references keep may be most of the heap, so it gets a round of its own.
bool ConcurrentMarking::is_ready_for_remark() {
  if (heap->sizing.need() == Sizing::Need::FullCollection || team_.is_overloaded()) return true;
  if (team_.shared().size() > 0) return false;
  if (std::exchange(has_kept_soft_referents_, true)) return true;
  return !keep_soft_referents_early(team_);
}

void ConcurrentMarking::hand_over_to(MarkingTeam& team) {
  heap->is_marking_concurrently = false;
  heap->keep_traced_marks();
  team.take_over(team_);
}

void ConcurrentMarking::abandon() {
  heap->is_marking_concurrently = false;
  heap->keep_traced_marks();
  team_.abandon();
}

}  // namespace craton::vm
