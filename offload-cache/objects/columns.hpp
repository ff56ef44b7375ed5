#pragma once

#include <vector>

#include "cpu-jit/simd/thread_pool.hpp"
#include "offload-cache/kernels/marshaller.hpp"
#include "offload-cache/objects/column.hpp"
#include "offload-cache/objects/object_graph.hpp"

namespace craton::offload {

// The frame that a flattened nest's plans run on at one entry, and the copies that it refers to.
class Columns final : public Staging {
 public:
  // `pool` may be null.
  Columns(const analyzer::Layout& layout, Census& census, jit::ThreadPool* pool);
  ~Columns() override;

  // It holds just the inputs that have been prepared.
  analyzer::Frame frame() { return {slots_, Census::array_length}; }
  // Both are for Java code, and fail if a column would be too large.
  bool prepare(analyzer::InputId input);
  bool prepare_all();
  // Puts the carried scalars into the method's frame and their fields, and makes the objects that the kernel has
  // described. It is for Java code, and may throw OutOfMemoryError.
  void finish(vm::Thread& thread, vm::Slot* slots);

  Result<void> inspect(const analyzer::Binding& binding) override;
  Copies copies(const analyzer::Binding& binding) const override;
  size_t objects_found() const override;
  void load(const analyzer::Binding& binding) override;
  void store(const analyzer::Binding& binding) override;
  std::span<const uint64_t> observe(const vm::Slot* slots, const Rehearsal& rehearsal) override;

 private:
  // A stretch of one column, with the positions of its table that it takes in.
  struct Reach {
    analyzer::InputId input;
    analyzer::Extent elements;
    analyzer::Extent positions;
  };

  // Those of a binding's buffers that are copies of something in the heap.
  std::vector<Reach> reaches(const analyzer::Binding& binding, bool only_written) const;
  void for_each_slice(const std::vector<Reach>& reaches, void (Columns::*copy)(const Reach&));
  // Gives back the memory of the copies, if all of them together would take too much.
  void trim();
  void gather(const Reach& reach);
  void scatter(const Reach& reach);

  const analyzer::Layout& layout_;
  Census& census_;
  jit::ThreadPool* const pool_;
  std::vector<uint64_t> slots_;
  double bytes_of_copies_ = 0;  // If they were filled whole.
  double bytes_loaded_ = 0;     // Since they were trimmed.
  // By input.
  std::vector<bool> is_prepared_;
  std::vector<uint64_t> at_entry_;
  std::vector<Column> columns_;
  std::vector<Column> as_loaded_;  // For those that are written.
};

}  // namespace craton::offload
