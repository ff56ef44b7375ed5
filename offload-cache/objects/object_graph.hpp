#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "analyzer/bind/heap_plan.hpp"
#include "offload-cache/objects/raw_memory.hpp"
#include "offload-cache/objects/table_cache.hpp"
#include "vm/heap/heap.hpp"

namespace craton::offload {

// The objects that a heap plan's paths lead to at one entry of its loop. Each is found once, when it is first asked
// for, and kept alive. Finding is for Java code; what has been found may be read in a SafeRegion too.
class ObjectGraph final : public analyzer::Inspector {
 public:
  using Members = std::span<vm::Object* const>;

  // An inspection supplies the heap plan if it is not known yet.
  ObjectGraph(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan* heap_plan = nullptr,
              ThreadPool* pool = nullptr);
  ~ObjectGraph() override;

  analyzer::Inspection inspect(const analyzer::HeapPlan& heap_plan, analyzer::PathId path) override;
  uint64_t inspect_scalar(const analyzer::HeapPlan& heap_plan, analyzer::InputId input) override;
  Readiness readiness_of(analyzer::ClassId klass) override;

  // Whether the paths that are tables, or else the others and the scalars, are what the heap plan expects.
  bool meets_expectations(bool of_tables);
  // A lower bound on the positions of all tables, for which it goes through none.
  int64_t least_positions();
  // A table has more positions than is reasonable, and has been left empty.
  bool has_overflowed() const { return has_overflowed_; }

  Members members(analyzer::PathId path);
  Members found(analyzer::PathId path) const { return roots_.lists[path]; }
  int32_t stride(analyzer::PathId path);
  int32_t found_stride(analyzer::PathId path) const { return paths_[path].facts.stride; }
  // For an Array of a table: its slab, if a device could take the rows from there, and the pitch of its column.
  std::optional<SlabTable> slab_table(const analyzer::Input& rows);
  int32_t pitch(const analyzer::Input& rows);
  int32_t found_pitch(const analyzer::Input& rows) const;
  TableFacts& facts_of(analyzer::PathId path) { return paths_[path].facts; }
  // The class of all the members before `end`, if checking the expectations has shown that there is one.
  const vm::Class* sole_class(analyzer::PathId path, int64_t end) const {
    return end <= paths_[path].facts.filled ? paths_[path].facts.sole_class : nullptr;
  }
  // For a scalar, or an array in the heap.
  uint64_t value_of(analyzer::InputId input);
  // Where an Element lies, or null if its array has no such one. It stays there, whatever becomes of its subscript.
  void* place_of(analyzer::InputId element);
  // Of a path that has been expected to be a raw range, and is.
  const RawMemory& found_memory(analyzer::PathId range) const { return *paths_[range].memory; }

  // Neither null nor absent.
  static bool is_object(const vm::Object* member) { return member != nullptr && member != absent_; }
  static vm::Array* as_array(vm::Object* member) {
    return member != nullptr && vm::header_of(member).klass().is_array() ? static_cast<vm::Array*>(member) : nullptr;
  }
  // Null unless the member is an array of that type, and has that index.
  static void* element_of(vm::Object* member, ir::Element element, int64_t index);

 private:
  struct PathState {
    bool is_found = false;
    TableKey key = {};
    TableFacts facts = {};
    std::optional<RawMemory> memory = {};
  };

  vm::Object* find_one(const analyzer::Path& path);
  vm::Object* field_of_member(const analyzer::Path& path, vm::Object* holder) const;
  void find_table(analyzer::PathId id);
  ir::Bits evaluate(const analyzer::HostCode& code, analyzer::HostId value);
  vm::Object* find_element(const analyzer::Path& path);
  int64_t filled(analyzer::PathId path);
  bool is_in_slab(const analyzer::Input& rows) const;
  analyzer::Inspection::Nulls nulls_in(analyzer::PathId path);
  const std::vector<const vm::Class*>& classes_in(analyzer::PathId path);
  bool is_as_expected(analyzer::PathId path);

  // A plain Object that fills the positions of a table which have no counterpart in the heap, such as padding.
  static inline std::atomic<vm::Object*> absent_ = nullptr;

  vm::Thread& thread_;
  const vm::Slot* const slots_;
  ThreadPool* const pool_;
  const analyzer::HeapPlan* heap_plan_;
  vm::GlobalRootLists roots_;  // By path.
  std::vector<PathState> paths_;
  std::map<analyzer::InputId, void*> places_;
  bool has_overflowed_ = false;
};

}  // namespace craton::offload
