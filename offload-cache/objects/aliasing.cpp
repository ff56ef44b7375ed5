#include "offload-cache/objects/aliasing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace craton::offload {
namespace {

using analyzer::Input;
using analyzer::Path;
using analyzer::PathId;
using Members = ObjectGraph::Members;
using vm::Object;

// Objects that the loop reaches for one of their fields, or for their elements.
struct Access {
  const classfile::FieldInfo* field;  // Null for elements.
  ir::Element element;
  PathId path;
  Members holders;
  bool writes;
  bool is_bound = false;  // A whole Java array, which the plan's own guards tell from others like it.
};

// A set of objects that is quick to make from a list which is mostly in the order of allocation.
class ObjectSet {
 public:
  explicit ObjectSet(Members members) {
    for (auto at = members.begin(); (at = std::find_if(at, members.end(), ObjectGraph::is_object)) != members.end();) {
      auto end = at + 1;
      while (end != members.end() && follows(*end, end[-1]) && ObjectGraph::is_object(*end)) ++end;
      runs_.emplace_back(at, end);
      at = end;
    }
    std::ranges::sort(runs_, {}, &Members::front);
    const auto overlap = [](Members a, Members b) { return a.back() >= b.front(); };
    if (std::ranges::adjacent_find(runs_, overlap) == runs_.end()) return;
    for (const Members run : runs_) sorted_.insert(sorted_.end(), run.begin(), run.end());
    std::ranges::sort(sorted_);
    runs_ = {sorted_};
  }

  bool has_repeats() const { return std::ranges::adjacent_find(sorted_) != sorted_.end(); }

  bool contains(Object* object) const {
    const auto run = std::ranges::lower_bound(runs_, object, {}, &Members::back);
    return run != runs_.end() && std::ranges::binary_search(*run, object);
  }

 private:
  // The heap reuses its blocks in any order, so another run may belong in a gap of that size.
  static bool follows(const Object* next, const Object* previous) {
    constexpr uintptr_t kLongestGap = 16 << 10;
    return reinterpret_cast<uintptr_t>(next) - reinterpret_cast<uintptr_t>(previous) - 1 < kLongestGap;
  }

  std::vector<Members> runs_;  // Each ascends, and so do they.
  std::vector<Object*> sorted_;
};

std::vector<Access> collect_accesses(const analyzer::HeapPlan& heap_plan, const ObjectGraph& graph,
                                     std::span<const analyzer::Extent> positions) {
  std::vector<Access> accesses;
  for (analyzer::InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    if (!input.is_used || (input.kind != Input::Kind::Field && input.kind != Input::Kind::Array)) continue;
    const bool is_table = heap_plan.paths[input.path].is_table;
    Members holders = graph.found(input.path);
    if (is_table) holders = holders.subspan(positions[id].begin, positions[id].size());
    accesses.push_back({input.field.info, input.element, input.path, holders, input.is_written,
                        !is_table && input.kind == Input::Kind::Array});
  }
  // References are stored only after the last launch, so all positions count.
  for (PathId id = 0; id < heap_plan.paths.size(); ++id) {
    const Path& path = heap_plan.paths[id];
    if (!path.is_used || path.parent == analyzer::kStatics) continue;
    const bool is_stored = std::ranges::count(heap_plan.outputs, id, &analyzer::Output::path) != 0;
    accesses.push_back({path.field.info, ir::Element::Reference, path.parent, graph.found(path.parent), is_stored});
  }
  return accesses;
}

bool are_same(Members a, Members b) { return a.data() == b.data() && a.size() == b.size(); }

}  // namespace

Result<void> check_distinct(const analyzer::HeapPlan& heap_plan, const ObjectGraph& graph,
                            std::span<const analyzer::Extent> positions) {
  const std::vector<Access> accesses = collect_accesses(heap_plan, graph, positions);
  Members latest;
  std::optional<ObjectSet> written;
  for (const Access& access : accesses) {
    if (!access.writes || access.holders.empty()) continue;
    const std::string& name = heap_plan.paths[access.path].name;
    // An object's fields mostly come one after another.
    if (!are_same(std::exchange(latest, access.holders), access.holders)) {
      written.emplace(access.holders);
      if (written->has_repeats()) return Error{fmt::format("an object that is written stands twice in {}", name)};
    }
    for (const Access& other : accesses) {
      if (&other == &access || other.field != access.field || other.element != access.element ||
          (access.is_bound && other.is_bound)) {
        continue;
      }
      if (std::ranges::any_of(other.holders, [&](Object* holder) { return written->contains(holder); })) {
        return Error{
            fmt::format("an object that is written is both {} and {}", name, heap_plan.paths[other.path].name)};
      }
    }
  }
  return {};
}

}  // namespace craton::offload
