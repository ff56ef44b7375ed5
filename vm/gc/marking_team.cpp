#include "vm/gc/marking_team.hpp"

#include "support/service_thread.hpp"

namespace craton::vm {
namespace {

using enum ReferenceStrength;

// An object is marked before it becomes a task, so it does so once. With the place that refers to it, it takes at least
// 16 bytes of the heap. The rest is for roots and for dirty cards, of which concurrent marking may have a backlog.
size_t most_tasks() { return heap->limit / 8 + (size_t{1} << 20); }

}  // namespace

MarkingTeam::MarkingTeam(Marks marks, size_t helpers)
    : shared_(most_tasks(), helpers, [this, marks](size_t number) {
        start_service_thread(marks == Marks::Sticky ? "cratonvm-mark" : "cratonvm-trace",
                             [&helper = markers_[number + 1]] { helper.help(); });
      }) {
  for (size_t i = 0; i <= helpers; ++i) markers_.emplace_back(shared_, marks, i > 0);
}

bool MarkingTeam::is_overloaded() const { return shared_.size() > most_tasks() / 4; }

void MarkingTeam::take_over(MarkingTeam& other) {
  leader().take_all(other.shared_);
  for (Marker& marker : other.markers_) {
    marked_bytes_ += marker.take_marked_bytes();
    for (const ReferenceStrength strength : {Soft, Weak, Final, Phantom}) {
      for (Object* reference : std::exchange(marker.discovered(strength), {})) leader().discover(reference, strength);
    }
  }
}

void MarkingTeam::abandon() {
  for (std::array<Task, 512> tasks; shared_.take_as_leader(tasks) > 0;) {
  }
  for (Marker& marker : markers_) {
    marker.take_marked_bytes();
    for (const ReferenceStrength strength : {Soft, Weak, Final, Phantom})
      std::exchange(marker.discovered(strength), {});
  }
}

void MarkingTeam::drain() {
  leader().lead();
  for (Marker& marker : markers_) marked_bytes_ += marker.take_marked_bytes();
}

}  // namespace craton::vm
