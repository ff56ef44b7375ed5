#pragma once

#include <functional>
#include <list>
#include <memory>
#include <vector>

#include "offload-cache/kernels/column.hpp"
#include "offload-cache/kernels/memory_range.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/objects/object_graph.hpp"
#include "offload-cache/policy/cost_model.hpp"
#include "support/thread_pool.hpp"
#include "vm/jdk/scope_pins.hpp"

namespace craton::offload {

class Residency;

// The frame that a flattened nest's plans run on at one entry, and the copies that it refers to: rows and fields,
// gathered into flat arrays that look like Java's.
class Columns {
 public:
  // `pool` may be null. So may `residency`, if there is no device.
  Columns(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan& heap_plan, ThreadPool* pool,
          const Residency* residency);
  ~Columns() { trim(); }

  ObjectGraph& graph() { return graph_; }
  // It holds just the inputs that have been prepared.
  analyzer::Frame frame() { return {slots_, array_length}; }
  // Both are for Java code, and fail if a column would be too large.
  bool prepare(analyzer::InputId input);
  bool prepare_all();
  // Puts the carried scalars into the method's frame and the heap, makes the objects that the kernel has
  // described, and adds to the atomic counters. It is for Java code, and may throw OutOfMemoryError.
  void finish(vm::Thread& thread, vm::Slot* slots);

  // The next ten may be called in a SafeRegion, and for several bindings in turn.
  // Checks the guards that only the objects can settle, such as that written rows are distinct. It copies nothing.
  Result<void> inspect(const analyzer::Binding& binding);
  // What `load` and `store` would take together. None of the three copies the inputs that a kernel takes `in_place`.
  using Inputs = std::span<const analyzer::InputId>;
  Copies copies(const analyzer::Binding& binding, Inputs in_place) const;
  // Those that are columns.
  std::vector<analyzer::InputId> all() const;
  // Those that stand for the rows of a slab.
  std::vector<analyzer::InputId> slab_tables() const;
  // Those of them that need no copy since they are resident. There is an entry for each buffer, or none at all.
  std::vector<analyzer::InputId> resident_tables(const analyzer::Binding& binding,
                                                 std::span<vm::PagedArray* const> residents) const;
  // They are looked up again after each interruption.
  size_t objects_found() const;
  // What `copies` leaves out, because a device would read these files from their mirrors.
  double bytes_of_mirrored_files(const analyzer::Binding& binding) const;
  // No kernel touches a mapped file. This copies what the binding reaches, ahead of `load`, and fails if it cannot.
  [[nodiscard]] bool read_files(const analyzer::Binding& binding, bool for_device);
  // Fills the copies as far as the binding reaches. What was loaded before may be lost.
  void load(const analyzer::Binding& binding, Inputs in_place);
  // Puts into the heap whatever has changed in the copies since they were loaded for that binding.
  void store(const analyzer::Binding& binding, Inputs in_place);

  // The arenas of the raw ranges are pinned from `prepare` until `finish`. This pins them again, and fails if one has
  // been closed since.
  bool pin_again();
  // For Java code under --gpu-verify, once the CPU has made a binding's iterations. Rebuilds the copies and the plans'
  // frame from the heap and the method's `slots`, and returns that frame. What has no counterpart there is the
  // kernel's: its counters are in `kernel_slots`, and `take_from_kernel` fetches a column.
  std::span<const uint64_t> observe(const vm::Slot* slots, const analyzer::Binding& binding,
                                    std::span<const uint64_t> kernel_slots,
                                    const std::function<void(uint64_t reference)>& take_from_kernel);

 private:
  // A stretch of one column, with the positions of its table that it takes in.
  struct Reach {
    analyzer::InputId input;
    analyzer::Extent elements;
    analyzer::Extent positions;
  };

  // The memory of one or more raw ranges, or a window on it.
  struct Range {
    Range(const RawMemory& memory, ir::Element element, std::shared_ptr<Mirror> mirror, bool may_stay);

    RawMemory memory;
    ir::Element element;
    std::shared_ptr<Mirror> mirror;  // May be null. The header names it only if it may stay on a device.
    MemoryRange header;
    Column copy;              // Of a mapped file, unless its mirror serves.
    double bytes_copied = 0;  // Since that was last discarded.

    // Whether it is a file that seems not to change, so that its mirror serves any target at no cost.
    bool is_watched() const;
    // Null unless the binding has it,
    const analyzer::Buffer* buffer_in(const analyzer::Binding& binding) const;
    // and it is a mapped file.
    const analyzer::Buffer* as_file_in(const analyzer::Binding& binding) const {
      return memory.kind.maps_file ? buffer_in(binding) : nullptr;
    }
  };

  // Those of a binding's buffers that are copies of something in the heap.
  std::vector<Reach> reaches(const analyzer::Binding& binding, bool only_written, Inputs left_out = {}) const;
  bool pin(vm::Object* scope);
  std::span<std::byte> accessible_bytes(const analyzer::Input& memory);
  uint64_t range_over(const analyzer::Input& memory);
  bool copy_file(Range& file, const analyzer::Buffer& buffer);
  void fetch_ranges(const analyzer::Binding& binding) const;
  std::vector<std::span<std::byte>> memory_of(const std::vector<Reach>& reaches) const;
  void for_each_slice(const std::vector<Reach>& reaches, void (Columns::*copy)(const Reach&));
  // Gives back the memory of the copies, if all of them together would take too much.
  void trim();
  void gather(const Reach& reach);
  void scatter(const Reach& reach);

  const analyzer::HeapPlan& heap_plan_;
  const vm::Thread& thread_;
  ObjectGraph graph_;
  ThreadPool* const pool_;
  const Residency* const residency_;
  std::vector<uint64_t> slots_;
  double bytes_of_copies_ = 0;  // If they were filled whole.
  double bytes_loaded_ = 0;     // Since they were trimmed.
  std::list<Range> ranges_;
  std::vector<vm::ScopePin> pins_;
  // By input.
  std::vector<bool> is_prepared_;
  std::vector<uint64_t> at_entry_;
  std::vector<Column> columns_;
  std::vector<Column> as_loaded_;  // For those that are written.
};

}  // namespace craton::offload
