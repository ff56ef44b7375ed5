#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace craton::vm {

// Decides when to collect, and what, from how the collections so far have gone.
class Sizing {
 public:
  struct Outcome {
    bool was_full;
    std::chrono::nanoseconds pause;
    std::chrono::nanoseconds since_previous;  // From the end of that collection to the end of this one.
    size_t allocated;                         // In that time.
    size_t live;                              // After a young collection, old garbage counts too.
    size_t room;                              // What can still be allocated within the limit.
    size_t wasted = 0;                        // Between the live objects, and of no use until some of those die.
    size_t primitive = 0;  // Of what is live: large arrays of primitives, which take no time to mark.
  };

  // What old garbage calls for.
  enum class Need : uint8_t { None, ConcurrentMarking, FullCollection };

  Sizing(size_t initial, size_t limit, int processors);

  // How much may be allocated until the next collection.
  size_t young_budget() const { return young_budget_; }
  // How much may survive between two full collections.
  size_t old_budget() const { return old_budget_; }
  Need need() const { return need_; }

  void learn(const Outcome& outcome);

 private:
  Need need_after(const Outcome& outcome) const;
  void resize_young(const Outcome& outcome);
  void resize_old(const Outcome& outcome);

  const size_t initial_;
  const size_t limit_;
  const int processors_;
  const size_t least_young_budget_;
  size_t young_budget_;
  size_t old_budget_;
  Need need_ = Need::None;
  size_t live_ = 0;
  size_t live_after_full_ = 0;
  size_t wasted_after_full_ = 0;
  size_t room_after_full_;
  size_t allocated_since_full_ = 0;
  std::chrono::nanoseconds time_since_full_{};
};

}  // namespace craton::vm
