#pragma once

#include <deque>

#include "vm/gc/marker.hpp"

namespace craton::vm {

// The collecting thread's marker and its helpers'. It is never destroyed.
class MarkingTeam {
 public:
  // Throws FatalError.
  MarkingTeam(Marks marks, size_t helpers);

  size_t size() const { return markers_.size(); }
  Marker& leader() { return markers_.front(); }
  SharedTasks& shared() { return shared_; }

  // Marks all that the leader's tasks reach. The other functions are for when it has returned.
  void drain();

  // Since the last call of `begin`.
  size_t marked_bytes() const { return marked_bytes_; }
  void begin() { marked_bytes_ = 0; }

  // Goes on where suspended markers have stopped, whose marks have become the sticky ones.
  void take_over(MarkingTeam& other);
  // Drops all that its suspended markers have found, or have yet to do.
  void abandon();
  // Whether its suspended markers have so many tasks that they must not be given more.
  bool is_overloaded() const;

  // Calls `visit` with each marker's list of discovered references.
  template <typename Visit>
  void for_each_list(ReferenceStrength strength, const Visit& visit) {
    for (Marker& marker : markers_) visit(marker.discovered(strength));
  }

 private:
  SharedTasks shared_;
  std::deque<Marker> markers_;
  size_t marked_bytes_ = 0;
};

}  // namespace craton::vm
