#include "vm/gc/references.hpp"

#include <algorithm>
#include <condition_variable>

#include "vm/gc/marking_team.hpp"
#include "vm/gc/reference_fields.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

using enum ReferenceStrength;

// SoftReference.get copies the clock to the timestamp, and the collector sets the clock. Both are in milliseconds.
constexpr std::string_view kSoftReference = "java/lang/ref/SoftReference";
constinit const KnownField<int64_t> kClock{kSoftReference, "clock"};
constinit const KnownField<int64_t> kTimestamp{kSoftReference, "timestamp"};

std::mutex pending_mutex;
auto& pending_changed = *new std::condition_variable;
Object* pending_references = nullptr;

void make_pending(Object* reference) {
  const std::scoped_lock lock(pending_mutex);
  kDiscovered.set(reference, std::exchange(pending_references, reference));
}

// A reference that is listed twice may have been dealt with.
bool has_unmarked_referent(Object* reference) {
  Object* const referent = kReferent.get(reference);
  return referent != nullptr && is_unmarked(referent);
}

// As on HotSpot, an object may go unused for a second for each megabyte of room.
bool has_been_used_lately(Object* soft_reference, size_t room) {
  return kClock.get(nullptr) - kTimestamp.get(soft_reference) <= static_cast<int64_t>(room >> 20) * 1000;
}

// Which softly reachable objects a collection keeps.
class SoftPolicy {
 public:
  // A full one keeps those that were used last, in two thirds of the room that the strongly reachable leave.
  SoftPolicy(const MarkingTeam& team, Collection kind)
      : team_(team),
        kind_(kind),
        room_(heap->limit - std::min(heap->limit, team.marked_bytes() + heap->slabs.committed())),
        most_marked_bytes_(team.marked_bytes() + room_ / 3 * 2) {}

  bool keeps(Object* reference) const {
    if (kind_ != Collection::Full) return kind_ == Collection::Young;
    return team_.marked_bytes() < most_marked_bytes_ && has_been_used_lately(reference, room_);
  }

 private:
  const MarkingTeam& team_;
  const Collection kind_;
  const size_t room_;
  const size_t most_marked_bytes_;
};

// The references that are not kept become as weak ones are. Each is judged by the bytes that were marked before its
// batch. With no memory for the lists, a reference is kept.
class SoftReferences {
 public:
  SoftReferences(MarkingTeam& team, Collection kind) : team_(team), policy_(team, kind) {}

  // Marking may discover more.
  void mark_kept() {
    constexpr size_t kBatches = 64;
    while (true) {
      team_.drain();
      std::vector<Object*> found = take_discovered();
      if (found.empty()) return;
      std::ranges::sort(found, std::greater(), [](Object* reference) { return kTimestamp.get(reference); });
      for (size_t i = 0; i < found.size(); ++i) {
        if (i % (found.size() / kBatches + 1) == 0) team_.drain();
        judge(found[i]);
      }
    }
  }

 private:
  std::vector<Object*> take_discovered() {
    std::vector<Object*> found;
    team_.for_each_list(Soft, [&](std::vector<Object*>& list) {
      if (found.empty()) return found.swap(list);
      try {
        found.insert(found.end(), list.begin(), list.end());
        list.clear();
      } catch (const std::bad_alloc&) {
        return;  // They wait for the next round.
      }
    });
    return found;
  }

  void judge(Object* reference) try {
    if (policy_.keeps(reference)) return team_.leader().mark(kReferent.get(reference));
    team_.leader().discovered(Weak).push_back(reference);
  } catch (const std::bad_alloc&) {
    team_.leader().mark(kReferent.get(reference));
  }

  MarkingTeam& team_;
  const SoftPolicy policy_;
};

void clear_unreachable(MarkingTeam& team, ReferenceStrength strength) {
  team.for_each_list(strength, [](std::vector<Object*>& list) {
    for (Object* reference : std::exchange(list, {})) {
      if (!has_unmarked_referent(reference)) continue;
      kReferent.set(reference, nullptr);
      make_pending(reference);
    }
  });
}

// All are judged before any is brought back, and none is scanned while the lists are read.
void hand_to_finalizers(MarkingTeam& team) {
  Object* const earlier = first_pending_reference();
  team.for_each_list(Final, [](std::vector<Object*>& list) {
    for (Object* reference : std::exchange(list, {})) {
      if (!has_unmarked_referent(reference) || kNextReference.get(reference) != nullptr) continue;
      kNextReference.set(reference, reference);
      make_pending(reference);
    }
  });
  for (Object* reference = first_pending_reference(); reference != earlier; reference = kDiscovered.get(reference)) {
    team.leader().mark(kReferent.get(reference));
  }
}

void set_soft_clock() {
  if (Loader::boot().find_loaded(kSoftReference) == nullptr) return;
  const auto uptime = std::chrono::steady_clock::now() - start_time();
  kClock.set(nullptr, std::chrono::duration_cast<std::chrono::milliseconds>(uptime).count());
}

}  // namespace

// In Java's order: soft and weak references are cleared before finalizers bring objects back, phantom ones after.
void process_references(MarkingTeam& team, Collection kind) {
  SoftReferences soft(team, kind);
  soft.mark_kept();
  clear_unreachable(team, Weak);
  hand_to_finalizers(team);
  soft.mark_kept();
  clear_unreachable(team, Weak);
  clear_unreachable(team, Phantom);
  set_soft_clock();
  if (first_pending_reference() != nullptr) pending_changed.notify_all();
}

bool keep_soft_referents_early(MarkingTeam& team) {
  if (heap->live > heap->limit / 2) return false;
  bool has_marked = false;
  team.for_each_list(Soft, [&](std::vector<Object*>& list) {
    for (Object* reference : list) {
      Object* const referent = kReferent.get(reference);
      if (referent == nullptr || !is_untraced(referent) || !has_been_used_lately(reference, heap->limit - heap->live))
        continue;
      team.leader().mark(referent);
      has_marked = true;
    }
  });
  return has_marked;
}

Object* first_pending_reference() {
  const std::scoped_lock lock(pending_mutex);
  return pending_references;
}

Object* take_pending_references() {
  const std::scoped_lock lock(pending_mutex);
  return std::exchange(pending_references, nullptr);
}

void wait_for_pending_references(Thread& thread) {
  const SafeRegion region(thread);
  std::unique_lock lock(pending_mutex);
  pending_changed.wait(lock, [] { return pending_references != nullptr; });
}

}  // namespace craton::vm
