#include "offload-cache/objects/aliasing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "offload-cache/kernels/memory_range.hpp"
#include "offload-cache/kernels/write_back.hpp"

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
  bool is_bound = false;        // A whole Java array, which the plan's own guards tell from others like it.
  const void* place = nullptr;  // Of one element that is a scalar.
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

std::vector<Access> collect_accesses(const analyzer::HeapPlan& heap_plan, ObjectGraph& graph,
                                     std::span<const analyzer::Extent> positions) {
  std::vector<Access> accesses;
  for (analyzer::InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    if (!input.is_used) continue;
    if (input.kind == Input::Kind::Element && graph.place_of(id) != nullptr) {
      accesses.push_back(
          {nullptr, input.element, input.path, graph.found(input.path), input.is_written, false, graph.place_of(id)});
    } else if (input.kind == Input::Kind::Memory && graph.found_memory(input.path).array != nullptr) {
      Object* const& array = graph.found_memory(input.path).array;
      accesses.push_back(
          {nullptr, vm::header_of(array).klass().element_type, input.path, {&array, 1}, input.is_written, true});
    }
    if (input.kind != Input::Kind::Field && input.kind != Input::Kind::Array) continue;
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

// Asks about whole tables where that costs little more, since the answer then serves later entries too.
class Distinctness {
 public:
  explicit Distinctness(ObjectGraph& graph) : graph_(graph) {}

  bool has_repeats(const Access& access) {
    if (access.holders.size() == 1) return false;
    std::optional<bool>& known = graph_.facts_of(access.path).has_repeats;
    if (!known && is_most_of_table(access)) known = set_of(graph_.found(access.path)).has_repeats();
    return known != false && set_of(access.holders).has_repeats();
  }

  bool overlap(const Access& a, const Access& b) {
    if (a.holders.size() == 1) return holds(b.holders, a.holders[0]);
    if (b.holders.size() == 1) return holds(a.holders, b.holders[0]);
    TableFacts& facts = graph_.facts_of(a.path);
    const uint64_t other = graph_.facts_of(b.path).serial;
    std::optional<bool> known = facts.overlaps(other);
    if (!known && is_most_of_table(a) && is_most_of_table(b)) {
      known = overlap(graph_.found(a.path), graph_.found(b.path));
      facts.note_overlap(other, *known);
    }
    return known != false && overlap(a.holders, b.holders);
  }

 private:
  bool is_most_of_table(const Access& access) const {
    return 4 * access.holders.size() >= graph_.found(access.path).size();
  }

  static bool holds(Members members, Object* object) {
    return ObjectGraph::is_object(object) && std::ranges::count(members, object) != 0;
  }

  bool overlap(Members a, Members b) {
    const ObjectSet& set = set_of(a);
    return std::ranges::any_of(b, [&](Object* holder) { return set.contains(holder); });
  }

  // An object's fields mostly come one after another.
  const ObjectSet& set_of(Members members) {
    if (members.data() != latest_.data() || members.size() != latest_.size()) set_.emplace(latest_ = members);
    return *set_;
  }

  ObjectGraph& graph_;
  Members latest_;
  std::optional<ObjectSet> set_;
};

}  // namespace

Result<void> check_distinct(const analyzer::HeapPlan& heap_plan, ObjectGraph& graph,
                            std::span<const analyzer::Extent> positions) {
  const std::vector<Access> accesses = collect_accesses(heap_plan, graph, positions);
  Distinctness distinctness(graph);
  for (const Access& access : accesses) {
    if (!access.writes || access.holders.empty()) continue;
    const std::string& name = heap_plan.paths[access.path].name;
    if (distinctness.has_repeats(access))
      return Error{fmt::format("an object that is written stands twice in {}", name)};
    for (const Access& other : accesses) {
      if (&other == &access || other.field != access.field || other.element != access.element ||
          (access.is_bound && other.is_bound) || other.holders.empty()) {
        continue;
      }
      if (access.place != nullptr && other.place != nullptr ? access.place == other.place
                                                            : distinctness.overlap(access, other)) {
        return Error{
            fmt::format("an object that is written is both {} and {}", name, heap_plan.paths[other.path].name)};
      }
    }
  }
  return {};
}

Result<void> check_ranges(const analyzer::Binding& binding) {
  const auto addresses = [](const analyzer::Buffer& buffer, analyzer::Extent elements) -> analyzer::Extent {
    if (elements.empty()) return {};
    const MemoryRange* const range = MemoryRange::of(buffer.reference);
    const auto first = reinterpret_cast<int64_t>(range != nullptr ? range->original : java_elements(buffer));
    const int64_t size = classfile::size_of(buffer.element);
    return {first + elements.begin * size, first + elements.end * size};
  };
  for (const analyzer::Buffer& range : binding.buffers) {
    if (MemoryRange::of(range.reference) == nullptr) continue;
    for (const analyzer::Buffer& other : binding.buffers) {
      const auto writes_into = [&](const analyzer::Buffer& a, const analyzer::Buffer& b) {
        return !intersection(addresses(a, a.written), addresses(b, touched(b))).empty();
      };
      if (&other != &range && (writes_into(range, other) || writes_into(other, range))) {
        return Error{"a buffer or a segment shares memory that is written with another, or with an array"};
      }
    }
  }
  return {};
}

}  // namespace craton::offload
