#include "vm/gc/collector.hpp"

#include <algorithm>
#include <optional>

#include "support/assert.hpp"
#include "support/machine.hpp"
#include "vm/gc/collection_log.hpp"
#include "vm/gc/concurrent_marking.hpp"
#include "vm/gc/heap_checks.hpp"
#include "vm/gc/marking_team.hpp"
#include "vm/gc/references.hpp"
#include "vm/gc/root_set.hpp"
#include "vm/gc/unloading.hpp"
#include "vm/heap/collection_count.hpp"
#include "vm/heap/dead_stack.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jni/jni.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/sync/frame_monitors.hpp"
#include "vm/sync/monitor.hpp"
#include "vm/threads/continuation.hpp"

namespace craton::vm {
namespace {

MarkingTeam* team = nullptr;
ConcurrentMarking* concurrent = nullptr;

std::optional<RootSet> try_find_roots(Thread& thread, const StackAnchor& anchor) try {
  return find_roots(thread, anchor);
} catch (const std::bad_alloc&) {
  return std::nullopt;
}

// Marking stops at every marked object, and so starts from those that have been stored to as well.
void mark_reachable(const RootSet& roots, Collection kind, bool is_remark) {
  Marker& marker = team->leader();
  team->begin();
  if (is_remark) concurrent->hand_over_to(*team);
  if (kind == Collection::Young || is_remark) {
    marker.mark_from_dirty_cards();
  } else {
    if (heap->is_marking_concurrently) concurrent->abandon();
    heap->forget_marks();
  }
  marker.mark_from_loaders();
  roots.for_each([&](Object* root) { marker.mark(root); });
  team->drain();
  process_references(*team, kind);
}

// Ever more rarely, because collections come faster under the check the less is live.
bool is_due_for_check() {
  static uint64_t due_at = 4;
  if (!options().verify_heap || collection_count() < due_at) return false;
  due_at = 2 * collection_count();
  return true;
}

bool wants_concurrent_marking() {
  if (heap->is_marking_concurrently) return false;
  return heap->sizing.need() == Sizing::Need::ConcurrentMarking || is_due_for_check();
}

// Nothing can resume it, so no `finally` of its own ever runs.
void destroy_if_unmarked(Continuation& continuation) {
  if (!is_unmarked(continuation.owner)) return;
  continuation.roots.clear();
  continuation.destroy(is_in_synchronized_code(continuation));
}

void forget_unmarked(Collection kind) {
  if (kind != Collection::Young) for_each_parked_continuation(destroy_if_unmarked);
  if (AgentHook* const agents = agent_hook) agents->collected(is_unmarked);
  jni::clear_weak_references(is_unmarked);
  forget_interned_strings(kind, is_unmarked);
  deflate_monitors(is_unmarked);
  Loader::unload_dead(is_unmarked);
}

[[gnu::noinline]] void collect_below(Thread& thread, const StackAnchor& anchor, Collection kind, bool was_requested) {
  const auto start = std::chrono::steady_clock::now();
  const std::optional<RootSet> roots = try_find_roots(thread, anchor);
  if (!roots) return;
  if (options().verify_heap) check_barriers();
  const bool is_remark =
      kind == Collection::Young && heap->is_marking_concurrently && concurrent->is_ready_for_remark();
  if (is_remark) kind = Collection::Full;
  mark_reachable(*roots, kind, is_remark);
  if (options().verify_heap) check_marks();
  if (heap->is_marking_concurrently) concurrent->note_changes(*roots);
  forget_unmarked(kind);

  const std::scoped_lock lock(heap->mutex);
  const CollectionTotals& totals = heap->sweep({kind, start, team->marked_bytes(), roots->threads});
  if (heap->live < heap->limit / 2) heap_is_exhausted = false;
  if (wants_concurrent_marking()) concurrent->start(*roots);
  log_collection({kind != Collection::Young, is_remark, was_requested, totals.count, totals.last});
}

// The collector's own frames, full of addresses, must lie below the part of the stack that it scans.
void collect(Thread& thread, Collection kind, bool was_requested) {
  CRATON_ASSERT(stop_requested, "a collection needs the world stopped");
  StackAnchor anchor;
  craton_drop_anchor(&anchor);
  concurrent->suspend();
  collect_below(thread, anchor, kind, was_requested);
  free_unloaded_classes();
  concurrent->resume();
  clear_dead_stack();
}

}  // namespace

// Marking waits for memory, and beyond so many threads more of them add little.
void create_collector() {
  constexpr int kMostByDefault = 16;
  constexpr int kMost = 256;
  const int wanted = options().marking_threads;
  const int threads = wanted > 0 ? std::min(wanted, kMost) : std::min(usable_processors(), kMostByDefault);
  team = new MarkingTeam(Marks::Sticky, threads - 1);
  concurrent = new ConcurrentMarking((threads + 3) / 4);
}

size_t marking_threads() { return team->size(); }

void collect_stopped(Thread& thread, Collection kind) { collect(thread, kind, false); }

void collect_garbage(Thread& thread) {
  const StoppedWorld world(thread);
  collect(thread, Collection::Full, true);
}

}  // namespace craton::vm
