#pragma once

#include <atomic>

#include "offload-cache/policy/cost_model.hpp"
#include "vm/heap/paged_array.hpp"

namespace craton::offload {

// What the cost model remembers about an array that is, or could become, resident. See Migration.
class Accounts {
 public:
  static Accounts& of(vm::PagedArray& array) { return array.notes<Accounts>(); }

  // Loops that write the array keep an opportunity cost of their own: a reader moves for less, and would otherwise
  // spend it again and again.
  void load(Migration& migration, bool writes) const {
    migration.opportunity_cost = (writes ? of_writers_ : of_readers_).load(kRelaxed);
    migration.debt = debt_.load(kRelaxed);
  }

  void store(const Migration& migration, bool writes, bool is_launched) {
    (writes ? of_writers_ : of_readers_).store(static_cast<float>(migration.opportunity_cost), kRelaxed);
    debt_.store(migration.debt, kRelaxed);
    // What readers have lost on the device cannot pay for a fetch that each new result would need again.
    if (is_launched && writes && of_readers_ < 0) of_readers_ = 0;
  }

  void forget_opportunities() { of_readers_ = of_writers_ = 0; }

 private:
  static constexpr auto kRelaxed = std::memory_order_relaxed;

  std::atomic<float> of_readers_;
  std::atomic<float> of_writers_;
  std::atomic<Debt> debt_;
};

}  // namespace craton::offload
