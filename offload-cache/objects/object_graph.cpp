#include "offload-cache/objects/object_graph.hpp"

#include <algorithm>
#include <unordered_map>

#include "offload-cache/kernels/write_back.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "vm/jdk/known.hpp"

namespace craton::offload {
namespace {

using analyzer::Input;
using analyzer::Inspection;
using analyzer::Path;
using analyzer::PathId;
using Nulls = Inspection::Nulls;
using vm::Object;

constinit const vm::KnownClass kObject{"java/lang/Object"};

// Of a table, padding included.
constexpr int64_t kMostPositions = int64_t{1} << 27;

// How far ahead of its turn an object is asked for, so that several are on their way from memory.
constexpr int64_t kLookAhead = 64;

vm::Array* as_reference_array(Object* member) {
  return member != nullptr && member->klass().element_type == vm::Type::Reference ? ObjectGraph::as_array(member)
                                                                                  : nullptr;
}

}  // namespace

ObjectGraph::ObjectGraph(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan* heap_plan)
    : thread_(thread), slots_(slots), heap_plan_(heap_plan) {
  if (absent_ != nullptr) return;
  Object* none = nullptr;
  absent_.compare_exchange_strong(none, vm::make_permanent(kObject.allocate(thread)));
}

ObjectGraph::Members ObjectGraph::members(PathId path) {
  if (path >= paths_.size()) {
    paths_.resize(heap_plan_->paths.size());
    roots_.lists.resize(paths_.size());
  }
  if (!paths_[path].is_found) {
    std::vector<Object*> members = find(heap_plan_->paths[path]);
    roots_.lists[path] = std::move(members);
    paths_[path].is_found = true;
  }
  return roots_.lists[path];
}

std::vector<Object*> ObjectGraph::find(const Path& path) {
  switch (path.step) {
    case Path::Step::Statics:
    case Path::Step::Unknown: return {absent_};
    case Path::Step::Slot: return {slots_[path.slot].as<Object*>()};
    case Path::Step::Element: return {find_element(path)};
    case Path::Step::Elements: return find_elements(path.parent);
    case Path::Step::Field: break;
  }
  const vm::Field& field = field_of(path.field);
  const Members holders = members(path.parent);
  std::vector<Object*> values(holders.size(), absent_);
  for (size_t i = 0; i < holders.size(); ++i) {
    if (!field.is_static() && !vm::is_instance(holders[i], *field.holder)) continue;
    values[i] = vm::load_shared(*static_cast<Object**>(field.address(holders[i])));
  }
  return values;
}

Object* ObjectGraph::find_element(const Path& path) {
  std::vector<uint64_t> inputs(heap_plan_->inputs.size());
  for (const analyzer::FrameInput& input : path.subscript_code.inputs()) inputs[input.slot] = value_of(input.slot);
  const ir::Bits index = path.subscript_code.run({inputs, array_length})[path.subscript];
  vm::Array* const array = as_reference_array(members(path.parent)[0]);
  return array != nullptr && index >= 0 && index < array->length ? vm::load_shared(array->data<Object*>()[index])
                                                                 : nullptr;
}

std::vector<Object*> ObjectGraph::find_elements(PathId parent) {
  const int64_t step = stride(parent);
  const Members arrays = members(parent);
  if (std::ssize(arrays) * step > kMostPositions) {
    has_overflowed_ = true;
    return {};
  }
  std::vector<Object*> elements(arrays.size() * step, absent_);
  for (size_t i = 0; i < arrays.size(); ++i) {
    vm::Array* const array = as_reference_array(arrays[i]);
    for (int32_t j = 0; array != nullptr && j < array->length; ++j) {
      elements[i * step + j] = vm::load_shared(array->data<Object*>()[j]);
    }
  }
  return elements;
}

int64_t ObjectGraph::least_positions() {
  int64_t positions = 0;
  for (const Path& path : heap_plan_->paths) {
    if (path.is_used && path.step == Path::Step::Elements && !heap_plan_->paths[path.parent].is_table) {
      positions += stride(path.parent);
    }
  }
  return positions;
}

int64_t ObjectGraph::filled(PathId path) {
  const Members all = members(path);
  if (paths_[path].filled < 0) paths_[path].filled = std::ranges::find(all, nullptr) - all.begin();
  return paths_[path].filled;
}

Nulls ObjectGraph::nulls_in(PathId path) {
  const Members rest = members(path).subspan(filled(path));
  if (rest.empty()) return Nulls::None;
  return std::ranges::any_of(rest, is_object) ? Nulls::Anywhere : Nulls::AtEnd;
}

int32_t ObjectGraph::stride(PathId path) {
  const Members arrays = members(path);
  PathState& state = paths_[path];
  if (state.stride >= 0) return state.stride;
  for (Object* member : arrays) {
    const vm::Array* array = as_array(member);
    if (array == nullptr) continue;
    state.is_rectangular &= state.stride < 0 || state.stride == array->length;
    state.stride = std::max(state.stride, array->length);
  }
  return state.stride = std::max(state.stride, 0);
}

uint64_t ObjectGraph::value_of(analyzer::InputId id) {
  const Input& input = heap_plan_->inputs[id];
  if (input.kind == Input::Kind::Slot) return slots_[input.slot].bits;
  const Members all = members(input.path);
  switch (input.kind) {
    case Input::Kind::Field: {
      const vm::Field& field = field_of(input.field);
      if (!field.is_static() && !vm::is_instance(all[0], *field.holder)) return 0;
      return vm::load_value(field.type, field.address(all[0])).bits;
    }
    case Input::Kind::Identity: return vm::Slot::of(all[0]).bits;
    case Input::Kind::Array: {
      const vm::Array* array = as_array(all[0]);
      const bool fits =
          array != nullptr && (input.element == vm::Type::Void || input.element == array->klass().element_type);
      return fits ? vm::Slot::of(array).bits : 0;
    }
    case Input::Kind::Count: return all.size();
    case Input::Kind::Stride: return stride(input.path);
    case Input::Kind::Filled: return filled(input.path);
    default: return 0;
  }
}

Inspection ObjectGraph::inspect(const analyzer::HeapPlan& heap_plan, PathId path) {
  heap_plan_ = &heap_plan;
  const Members all = members(path);
  stride(path);
  Inspection inspection = {.nulls = nulls_in(path), .classes = {}, .is_rectangular = paths_[path].is_rectangular};
  // Absence counts as null where there is nothing else to go by.
  if (!heap_plan.paths[path].is_table && !is_object(all[0])) inspection.nulls = Nulls::Anywhere;

  std::vector<std::pair<analyzer::ClassId, size_t>> counts;
  std::unordered_map<const vm::Class*, size_t> places;
  auto latest = places.end();
  for (const Object* member : all) {
    if (!is_object(member)) continue;
    if (latest == places.end() || latest->first != &member->klass()) {
      latest = places.try_emplace(&member->klass(), counts.size()).first;
      if (latest->second == counts.size()) counts.emplace_back(id_of(member->klass()), 0);
    }
    ++counts[latest->second].second;
  }
  inspection.has_other_classes = counts.size() > Inspection::kMostClasses;
  // The commonest first, and of equals the one that was met first.
  while (inspection.classes.size() < std::min(counts.size(), Inspection::kMostClasses)) {
    auto& [klass, count] = *std::ranges::max_element(counts, {}, &decltype(counts)::value_type::second);
    inspection.classes.push_back(klass);
    count = 0;
  }
  return inspection;
}

ObjectGraph::Readiness ObjectGraph::readiness_of(analyzer::ClassId id) {
  const vm::Class& klass = class_of(id);
  if (klass.is_initialized()) return Readiness::Initialized;
  return klass.initializer == &thread_ ? Readiness::InitializingHere : Readiness::Uninitialized;
}

bool ObjectGraph::is_as_expected(PathId id) {
  const Path& path = heap_plan_->paths[id];
  const Path::Expectation& expects = path.expects;
  const Members all = members(id);
  if (!path.is_table && id != analyzer::kStatics && is_object(all[0]) == expects.is_null) return false;
  if (expects.nulls != Nulls::Anywhere && nulls_in(id) > expects.nulls) return false;
  if (expects.is_rectangular && (stride(id), !paths_[id].is_rectangular)) return false;
  if (!expects.only_known_classes) return true;
  const vm::Class* latest = nullptr;
  int changes = 0;
  for (int64_t i = 0, last = std::ssize(all) - 1; i <= last; ++i) {
    __builtin_prefetch(all[std::min(i + kLookAhead, last)]);
    if (all[i] == nullptr || &all[i]->klass() == latest) continue;
    ++changes;
    if (!is_object(all[i])) continue;
    latest = &all[i]->klass();
    if (std::ranges::count(path.known_classes, id_of(*latest)) == 0) return false;
  }
  // Absent positions pass for plain Objects, which have no field to copy.
  if (changes == 1) paths_[id].sole_class = latest;
  return true;
}

bool ObjectGraph::meets_expectations(bool of_tables) {
  for (PathId id = 0; id < heap_plan_->paths.size(); ++id) {
    const Path& path = heap_plan_->paths[id];
    if (path.is_used && path.is_table == of_tables && !is_as_expected(id)) return false;
  }
  return true;
}

}  // namespace craton::offload
