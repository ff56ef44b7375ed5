#pragma once

#include "analyzer/bind/binding.hpp"
#include "support/result.hpp"
#include "vm/runtime/object.hpp"

namespace craton::offload {

class Rehearsal;

// What a launch pays for working on copies.
struct Copies {
  // They may always take this much.
  static constexpr double kLeastMemoryLimit = 48 << 20;

  double nanos = 0;
  double bytes = 0;  // Of memory.

  Copies operator+(const Copies& other) const { return {nanos + other.nanos, bytes + other.bytes}; }
};

// Stands between the heap and a nest whose plans run on copies: rows and fields, gathered into flat arrays that look
// like Java's. All of it may be called in a SafeRegion, and for several bindings in turn.
class Staging {
 public:
  virtual ~Staging() = default;

  // The guards that only the objects can settle, such as that written rows are distinct. It copies nothing.
  virtual Result<void> inspect(const analyzer::Binding& binding) = 0;
  // What `load` and `store` would take together.
  virtual Copies copies(const analyzer::Binding& binding) const = 0;
  // The objects that were looked up to make it, as they will be again after each interruption.
  virtual size_t objects_found() const = 0;
  // Fills the copies as far as the binding reaches. What was loaded before may be lost.
  virtual void load(const analyzer::Binding& binding) = 0;
  // Puts into the heap whatever has changed in the copies since they were loaded for that binding.
  virtual void store(const analyzer::Binding& binding) = 0;

  // For Java code, once the CPU has made the iterations of a rehearsal. Makes the copies what a faultless kernel would
  // have left, going by the heap and the method's `slots`, and returns the same for the plans' frame.
  virtual std::span<const uint64_t> observe(const vm::Slot* slots, const Rehearsal& rehearsal) = 0;
};

}  // namespace craton::offload
