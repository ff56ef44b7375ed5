#pragma once

#include <span>
#include <vector>

#include "analyzer/bind/heap_plan.hpp"
#include "vm/heap/heap.hpp"

namespace craton::offload {

// The objects that a heap plan's paths lead to at one entry of its loop. Each is found once, when it is first asked
// for, and kept alive. Finding is for Java code; what has been found may be read in a SafeRegion too.
class ObjectGraph final : public analyzer::Inspector {
 public:
  using Members = std::span<vm::Object* const>;

  // An inspection supplies the heap plan if it is not known yet.
  ObjectGraph(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan* heap_plan = nullptr);

  analyzer::Inspection inspect(const analyzer::HeapPlan& heap_plan, analyzer::PathId path) override;
  Readiness readiness_of(analyzer::ClassId klass) override;

  // Whether the paths that are tables, or else the others, are what the heap plan expects.
  bool meets_expectations(bool of_tables);
  // A lower bound on the positions of all tables, for which it goes through none.
  int64_t least_positions();
  // A table has more positions than is reasonable, and has been left empty.
  bool has_overflowed() const { return has_overflowed_; }

  Members members(analyzer::PathId path);
  Members found(analyzer::PathId path) const { return roots_.lists[path]; }
  int32_t stride(analyzer::PathId path);
  int32_t found_stride(analyzer::PathId path) const { return paths_[path].stride; }
  // The class of all the members before `end`, if checking the expectations has shown that there is one.
  const vm::Class* sole_class(analyzer::PathId path, int64_t end) const {
    return end <= paths_[path].filled ? paths_[path].sole_class : nullptr;
  }
  // For an input that is no column and no scratch array.
  uint64_t value_of(analyzer::InputId input);

  // Neither null nor absent.
  static bool is_object(const vm::Object* member) { return member != nullptr && member != absent_; }
  static vm::Array* as_array(vm::Object* member) {
    return member != nullptr && member->klass().is_array() ? static_cast<vm::Array*>(member) : nullptr;
  }

 private:
  struct PathState {
    bool is_found = false;
    int32_t stride = -1;
    bool is_rectangular = true;
    int64_t filled = -1;
    const vm::Class* sole_class = nullptr;
  };

  std::vector<vm::Object*> find(const analyzer::Path& path);
  std::vector<vm::Object*> find_elements(analyzer::PathId parent);
  vm::Object* find_element(const analyzer::Path& path);
  int64_t filled(analyzer::PathId path);
  analyzer::Inspection::Nulls nulls_in(analyzer::PathId path);
  bool is_as_expected(analyzer::PathId path);

  // A plain Object that fills the positions of a table which have no counterpart in the heap, such as padding.
  static inline std::atomic<vm::Object*> absent_ = nullptr;

  vm::Thread& thread_;
  const vm::Slot* const slots_;
  const analyzer::HeapPlan* heap_plan_;
  vm::GlobalRootLists roots_;  // By path.
  std::vector<PathState> paths_;
  bool has_overflowed_ = false;
};

}  // namespace craton::offload
