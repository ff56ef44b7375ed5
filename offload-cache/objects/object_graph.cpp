#include "offload-cache/objects/object_graph.hpp"

#include <algorithm>
#include <bit>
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

// These two leave the pages of a slab alone, which may be protected.
const vm::Class& class_of_object(const Object* object) { return vm::header_of(object).klass(); }
int32_t length_of(const vm::Array* array) { return vm::header_of(array).length; }

vm::Array* as_reference_array(Object* member) {
  const bool fits = member != nullptr && class_of_object(member).element_type == vm::Type::Reference;
  return fits ? ObjectGraph::as_array(member) : nullptr;
}

SlabTable find_in_slab(ObjectGraph::Members members) {
  vm::RowSlab* const slab = members.empty() ? nullptr : vm::RowSlab::containing(members[0]);
  if (slab == nullptr) return {};
  SlabTable table = {slab, static_cast<int32_t>(members.size()), INT32_MAX, 0};
  for (const Object* member : members) {
    if (vm::RowSlab::containing(member) != slab) return {};
    const auto row = static_cast<int32_t>(slab->index_of(member));
    table.first_row = std::min(table.first_row, row);
    table.end_row = std::max(table.end_row, row + 1);
  }
  std::vector<bool> is_seen(table.end_row - table.first_row);
  for (const Object* member : members) {
    auto seen = is_seen[slab->index_of(member) - table.first_row];
    if (seen) return {};
    seen = true;
  }
  return table;
}

uint8_t alignment_of(const RawMemory& memory) {
  return 1U << std::countr_zero(reinterpret_cast<uintptr_t>(memory.bytes.data()) | sizeof(int64_t));
}

}  // namespace

ObjectGraph::ObjectGraph(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan* heap_plan,
                         ThreadPool* pool)
    : thread_(thread), slots_(slots), pool_(pool), heap_plan_(heap_plan) {
  if (absent_ != nullptr) return;
  Object* none = nullptr;
  absent_.compare_exchange_strong(none, vm::make_permanent(kObject.allocate(thread)));
}

ObjectGraph::~ObjectGraph() {
  for (size_t path = 0; path < paths_.size(); ++path) {
    if (paths_[path].key.first_holder == nullptr) continue;
    remember_table(paths_[path].key, {std::move(roots_.lists[path]), std::move(paths_[path].facts)});
  }
}

ObjectGraph::Members ObjectGraph::members(PathId path) {
  if (path >= paths_.size()) {
    paths_.resize(heap_plan_->paths.size());
    roots_.lists.resize(paths_.size());
  }
  if (paths_[path].is_found) return roots_.lists[path];
  if (const Path& way = heap_plan_->paths[path]; way.is_table && way.step != Path::Step::Unknown) {
    find_table(path);
  } else {
    Object* const member = find_one(way);
    roots_.lists[path] = {member};
  }
  paths_[path].is_found = true;
  return roots_.lists[path];
}

Object* ObjectGraph::find_one(const Path& path) {
  switch (path.step) {
    case Path::Step::Slot: return slots_[path.slot].as<Object*>();
    case Path::Step::Element: return find_element(path);
    case Path::Step::Field: return field_of_member(path, members(path.parent)[0]);
    default: return absent_;
  }
}

Object* ObjectGraph::field_of_member(const Path& path, Object* holder) const {
  const vm::Field& field = field_of(path.field);
  if (!field.is_static() && !vm::is_instance(holder, *field.holder)) return absent_;
  return vm::load_shared(*static_cast<Object**>(field.address(holder)));
}

ir::Bits ObjectGraph::evaluate(const analyzer::HostCode& code, analyzer::HostId value) {
  std::vector<uint64_t> inputs(heap_plan_->inputs.size());
  for (const analyzer::FrameInput& input : code.inputs()) inputs[input.slot] = value_of(input.slot);
  return code.run({inputs, array_length})[value];
}

void* ObjectGraph::element_of(Object* member, ir::Element element, int64_t index) {
  vm::Array* const array = as_array(member);
  const bool exists =
      array != nullptr && class_of_object(array).element_type == element && index >= 0 && index < length_of(array);
  return exists ? array->data<std::byte>() + index * classfile::size_of(element) : nullptr;
}

void* ObjectGraph::place_of(analyzer::InputId element) {
  if (const auto known = places_.find(element); known != places_.end()) return known->second;
  const Input& input = heap_plan_->inputs[element];
  const ir::Bits index = evaluate(input.subscript_code, input.subscript);
  return places_[element] = element_of(members(input.path)[0], input.element, index);
}

Object* ObjectGraph::find_element(const Path& path) {
  const ir::Bits index = evaluate(path.subscript_code, path.subscript);
  vm::Array* const array = as_reference_array(members(path.parent)[0]);
  return array != nullptr && index >= 0 && index < array->length ? vm::load_shared(array->data<Object*>()[index])
                                                                 : nullptr;
}

void ObjectGraph::find_table(PathId id) {
  const Path& path = heap_plan_->paths[id];
  const bool is_of_fields = path.step == Path::Step::Field;
  const int64_t step = is_of_fields ? 1 : stride(path.parent);
  const Members holders = members(path.parent);
  has_overflowed_ |= std::ssize(holders) * step > kMostPositions;
  if (has_overflowed_ || holders.empty()) return;
  const TableKey key = {holders[0], path.field.info, holders.size() * step};
  TableUpdate update(key);
  for (size_t i = 0; i < holders.size(); ++i) {
    if (is_of_fields) {
      update.set(i, field_of_member(path, holders[i]));
      continue;
    }
    vm::Array* const array = as_reference_array(holders[i]);
    const int64_t length = array != nullptr ? array->length : 0;
    if (length > 0) update.copy(i * step, array->elements<Object*>(), pool_);
    for (int64_t padding = length; padding < step; ++padding) update.set(i * step + padding, absent_);
  }
  Table table = std::move(update).finish();
  roots_.lists[id] = std::move(table.members);
  paths_[id] = {true, key, std::move(table.facts)};
}

int64_t ObjectGraph::least_positions() {
  int64_t positions = 0;
  for (const Path& path : heap_plan_->paths) {
    if (path.is_used && path.step == Path::Step::Elements && !heap_plan_->paths[path.parent].is_table) {
      positions += stride(path.parent);
    }
  }
  for (const Input& input : heap_plan_->inputs) {
    if (input.is_used && input.kind == Input::Kind::Increments && input.field.info == nullptr)
      positions += stride(input.path);
  }
  return positions;
}

int64_t ObjectGraph::filled(PathId path) {
  const Members all = members(path);
  int64_t& known = paths_[path].facts.filled;
  if (known < 0) known = std::ranges::find(all, nullptr) - all.begin();
  return known;
}

Nulls ObjectGraph::nulls_in(PathId path) {
  const Members rest = members(path).subspan(filled(path));
  if (rest.empty()) return Nulls::None;
  std::optional<bool>& ends_in_nulls = paths_[path].facts.ends_in_nulls;
  if (!ends_in_nulls) ends_in_nulls = std::ranges::count(rest, nullptr) == std::ssize(rest);
  return !*ends_in_nulls && std::ranges::any_of(rest, is_object) ? Nulls::Anywhere : Nulls::AtEnd;
}

int32_t ObjectGraph::stride(PathId path) {
  const Members arrays = members(path);
  TableFacts& state = paths_[path].facts;
  if (state.stride >= 0) return state.stride;
  for (Object* member : arrays) {
    const vm::Array* array = as_array(member);
    if (array == nullptr) continue;
    state.is_rectangular &= state.stride < 0 || state.stride == length_of(array);
    state.stride = std::max(state.stride, length_of(array));
  }
  return state.stride = std::max(state.stride, 0);
}

bool ObjectGraph::is_in_slab(const Input& rows) const {
  const std::optional<SlabTable>& table = paths_[rows.path].facts.in_slab;
  return table && table->slab != nullptr && table->slab->header().klass().element_type == rows.element;
}

int32_t ObjectGraph::pitch(const Input& rows) {
  stride(rows.path);
  std::optional<SlabTable>& known = paths_[rows.path].facts.in_slab;
  if (!known) known = find_in_slab(found(rows.path));
  return found_pitch(rows);
}

int32_t ObjectGraph::found_pitch(const Input& rows) const {
  if (rows.is_transposed) return static_cast<int32_t>(found(rows.path).size());
  const std::optional<SlabTable>& table = paths_[rows.path].facts.in_slab;
  if (!table || !is_in_slab(rows)) return found_stride(rows.path);
  return static_cast<int32_t>(std::min<int64_t>(table->slab->layout().pitch / size_of(rows.element), INT32_MAX));
}

std::optional<SlabTable> ObjectGraph::slab_table(const Input& rows) {
  pitch(rows);
  std::optional<SlabTable> table = paths_[rows.path].facts.in_slab;
  if (!table || !is_in_slab(rows)) return std::nullopt;
  table->is_transposed = rows.is_transposed;
  table->is_in_order =
      table->end_row - table->first_row == table->positions && std::ranges::is_sorted(found(rows.path));
  return table;
}

uint64_t ObjectGraph::value_of(analyzer::InputId id) {
  const Input& input = heap_plan_->inputs[id];
  if (input.kind == Input::Kind::Slot) return slots_[input.slot].bits;
  if (input.kind == Input::Kind::Derived) return evaluate(input.subscript_code, input.subscript);
  const Members all = members(input.path);
  switch (input.kind) {
    case Input::Kind::Field: {
      const vm::Field& field = field_of(input.field);
      if (!field.is_static() && !vm::is_instance(all[0], *field.holder)) return 0;
      return vm::load_value(field.type, field.address(all[0])).bits;
    }
    case Input::Kind::Element: return place_of(id) != nullptr ? vm::load_value(input.element, place_of(id)).bits : 0;
    case Input::Kind::Identity: return vm::Slot::of(all[0]).bits;
    case Input::Kind::Array: {
      const vm::Array* array = as_array(all[0]);
      const bool fits =
          array != nullptr && (input.element == vm::Type::Void || input.element == class_of_object(array).element_type);
      return fits ? vm::Slot::of(array).bits : 0;
    }
    case Input::Kind::Pitch: return pitch(heap_plan_->inputs[input.slot]);
    case Input::Kind::Stride: return stride(input.path);
    case Input::Kind::Filled: return filled(input.path);
    default: return 0;
  }
}

Inspection ObjectGraph::inspect(const analyzer::HeapPlan& heap_plan, PathId path) {
  heap_plan_ = &heap_plan;
  const Members all = members(path);
  stride(path);
  Inspection inspection = {.nulls = nulls_in(path), .classes = {}, .is_rectangular = paths_[path].facts.is_rectangular};
  if (!heap_plan.paths[path].is_table && as_array(all[0]) == nullptr) {
    inspection.layout = value_layout_of(all[0]);
    if (const std::optional<RawMemory> memory = raw_memory_of(all[0])) {
      inspection.range = memory->kind;
      inspection.alignment = alignment_of(*memory);
    }
  }
  // Absence counts as null where there is nothing else to go by.
  if (!heap_plan.paths[path].is_table && !is_object(all[0])) inspection.nulls = Nulls::Anywhere;

  std::vector<std::pair<analyzer::ClassId, size_t>> counts;
  std::unordered_map<const vm::Class*, size_t> places;
  auto latest = places.end();
  for (const Object* member : all) {
    if (!is_object(member)) continue;
    if (const vm::Class& klass = class_of_object(member); latest == places.end() || latest->first != &klass) {
      latest = places.try_emplace(&klass, counts.size()).first;
      if (latest->second == counts.size()) counts.emplace_back(id_of(klass), 0);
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

uint64_t ObjectGraph::inspect_scalar(const analyzer::HeapPlan& heap_plan, analyzer::InputId input) {
  heap_plan_ = &heap_plan;
  return value_of(input);
}

ObjectGraph::Readiness ObjectGraph::readiness_of(analyzer::ClassId id) {
  const vm::Class& klass = class_of(id);
  if (klass.is_initialized()) return Readiness::Initialized;
  return klass.initializer == &thread_ ? Readiness::InitializingHere : Readiness::Uninitialized;
}

const std::vector<const vm::Class*>& ObjectGraph::classes_in(PathId path) {
  const Members all = members(path);
  TableFacts& facts = paths_[path].facts;
  if (facts.classes) return *facts.classes;
  std::vector<const vm::Class*> classes;
  const vm::Class* latest = nullptr;
  int changes = 0;
  for (int64_t i = 0, last = std::ssize(all) - 1; i <= last && classes.size() <= Inspection::kMostClasses; ++i) {
    __builtin_prefetch(all[std::min(i + kLookAhead, last)]);
    if (all[i] == nullptr || &class_of_object(all[i]) == latest) continue;
    ++changes;
    if (!is_object(all[i])) continue;
    latest = &class_of_object(all[i]);
    if (std::ranges::count(classes, latest) == 0) classes.push_back(latest);
  }
  // Absent positions pass for plain Objects, which have no field to copy.
  if (changes == 1) facts.sole_class = latest;
  return facts.classes.emplace(std::move(classes));
}

bool ObjectGraph::is_as_expected(PathId id) {
  const Path& path = heap_plan_->paths[id];
  const Path::Expectation& expects = path.expects;
  const Members all = members(id);
  if (!path.is_table && id != analyzer::kStatics && is_object(all[0]) == expects.is_null) return false;
  if (expects.alignment != 0) {
    const std::optional<RawMemory>& memory = paths_[id].memory = raw_memory_of(all[0]);
    if (!memory || alignment_of(*memory) < expects.alignment || memory->kind != expects.range) return false;
  }
  if (expects.layout && value_layout_of(all[0]) != expects.layout) return false;
  if (expects.nulls != Nulls::Anywhere && nulls_in(id) > expects.nulls) return false;
  if (expects.is_rectangular && (stride(id), !paths_[id].facts.is_rectangular)) return false;
  const auto is_known = [&](const vm::Class* klass) { return std::ranges::count(path.known_classes, id_of(*klass)); };
  return !expects.only_known_classes || std::ranges::all_of(classes_in(id), is_known);
}

bool ObjectGraph::meets_expectations(bool of_tables) {
  for (PathId id = 0; id < heap_plan_->paths.size(); ++id) {
    const Path& path = heap_plan_->paths[id];
    if (path.is_used && path.is_table == of_tables && !is_as_expected(id)) return false;
  }
  for (analyzer::InputId id = 0; !of_tables && id < heap_plan_->inputs.size(); ++id) {
    const Input& input = heap_plan_->inputs[id];
    if (input.is_used && input.is_zero && *input.is_zero != (value_of(id) == 0)) return false;
  }
  return true;
}

}  // namespace craton::offload
