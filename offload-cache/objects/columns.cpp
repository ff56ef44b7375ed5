#include "offload-cache/objects/columns.hpp"

#include <algorithm>
#include <utility>

#include "offload-cache/gpu/resident/mirror.hpp"
#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/kernels/foreign_memory.hpp"
#include "offload-cache/kernels/populate.hpp"
#include "offload-cache/objects/aliasing.hpp"
#include "offload-cache/objects/increments.hpp"
#include "offload-cache/objects/outputs.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "offload-cache/policy/rates.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using analyzer::Input;
using analyzer::InputId;
using Kind = Input::Kind;
using vm::Object;

constexpr int64_t kScratchBytes = int64_t{128} << 20;
// A slice's objects stay in the cache while one field after another is copied.
constexpr int64_t kElementsPerSlice = 512;
constexpr int64_t kSlicesPerTask = 4;

// It is a copy of nothing, so what the kernel leaves there is needed until the end.
bool is_kernels_own(Kind kind) { return kind == Kind::Output || kind == Kind::Scratch || kind == Kind::Increments; }

bool is_column(const analyzer::HeapPlan& heap_plan, const Input& input) {
  if (input.kind == Kind::Increments && input.field.info == nullptr) return true;
  return heap_plan.paths[input.path].is_table && input.kind != Kind::Pitch && input.kind != Kind::Stride &&
         input.kind != Kind::Filled;
}

double bytes_touched(const analyzer::Buffer& buffer) {
  return static_cast<double>(touched(buffer).size()) * classfile::size_of(buffer.element);
}

// Calls `visit(index, place)` for each element of a column that stands for a field or an element in the heap.
template <typename T, typename Visit>
void for_each_place(const Input& input, const ObjectGraph& graph, Extent elements, Extent positions,
                    const Visit& visit) {
  const ObjectGraph::Members members = graph.found(input.path);
  if (input.kind == Kind::Field) {
    const vm::Field& field = field_of(input.field);
    const int64_t offset = field.offset;
    if (const vm::Class* sole = graph.sole_class(input.path, positions.end);
        sole && sole->is_subtype_of(*field.holder)) {
#pragma GCC unroll 4
      for (int64_t p = positions.begin; p < positions.end; ++p) visit(p, members[p]->at<T>(offset));
      return;
    }
    const vm::Class* fitting = field.holder;
    for (int64_t p = positions.begin; p < positions.end; ++p) {
      Object* const member = members[p];
      if (member == nullptr) continue;
      if (&member->klass() != fitting) {
        if (!vm::is_instance(member, *field.holder)) continue;
        fitting = &member->klass();
      }
      visit(p, member->at<T>(offset));
    }
    return;
  }
  const int64_t count = std::ssize(members);
  const int64_t pitch = graph.found_pitch(input);
  for (int64_t p = positions.begin; p < positions.end; ++p) {
    vm::Array* const row = ObjectGraph::as_array(members[p]);
    if (row == nullptr || row->klass().element_type != input.element) continue;
    T* const data = row->data<T>();
    if (input.is_transposed) {
      const Extent indices = intersection(columns_in(elements, count), {0, row->length});
      for (int64_t i = indices.begin; i < indices.end; ++i) visit(i * count + p, data[i]);
      continue;
    }
    const int64_t first = p * pitch;
    const int64_t end = std::min<int64_t>(row->length, elements.end - first);
    for (int64_t i = std::max<int64_t>(0, elements.begin - first); i < end; ++i) visit(first + i, data[i]);
  }
}

}  // namespace

Columns::Columns(vm::Thread& thread, const vm::Slot* slots, const analyzer::HeapPlan& heap_plan, ThreadPool* pool,
                 const Residency* residency)
    : heap_plan_(heap_plan),
      thread_(thread),
      graph_(thread, slots, &heap_plan, pool),
      pool_(pool),
      residency_(residency),
      slots_(heap_plan.inputs.size()),
      is_prepared_(slots_.size()),
      columns_(slots_.size()),
      as_loaded_(slots_.size()) {}

bool Columns::prepare(InputId id) {
  if (is_prepared_[id]) return true;
  is_prepared_[id] = true;
  const Input& input = heap_plan_.inputs[id];
  if (input.kind != Kind::Scratch && !is_column(heap_plan_, input)) {
    slots_[id] = input.kind == Kind::Memory ? range_over(input) : graph_.value_of(id);
    return true;
  }
  int64_t length = kScratchBytes / classfile::size_of(input.element);
  if (input.kind != Kind::Scratch) length = std::ssize(graph_.members(input.path));
  if (input.kind == Kind::Array) length *= input.is_transposed ? graph_.stride(input.path) : graph_.pitch(input);
  if (input.kind == Kind::Increments && input.field.info == nullptr) length *= graph_.stride(input.path);
  columns_[id] = Column(input.element, length);
  if (!columns_[id]) return false;
  slots_[id] = vm::Slot::of(columns_[id].get()).bits;
  if (input.kind == Kind::Output && input.slot == 0) std::ranges::fill(columns_[id]->elements<int32_t>(), 0);
  if (input.kind == Kind::Increments)
    std::fill_n(columns_[id]->data<std::byte>(), length * classfile::size_of(input.element), std::byte{});
  if (is_kernels_own(input.kind)) return true;
  columns_[id].stand_for({graph_.found(input.path).data(),
                          input.kind == Kind::Field ? field_of(input.field).offset : int64_t{sizeof(vm::Array)}});
  if (const auto rows = input.kind == Kind::Array ? graph_.slab_table(input) : std::nullopt)
    columns_[id].stand_for(*rows);
  bytes_of_copies_ += static_cast<double>(length) * classfile::size_of(input.element) * (input.is_written ? 2 : 1);
  if (!input.is_written) return true;
  as_loaded_[id] = Column(input.element, length);
  return static_cast<bool>(as_loaded_[id]);
}

bool Columns::pin(Object* scope) {
  if (scope == nullptr) return true;
  pins_.emplace_back(*scope);
  return is_open_to(scope, heap_plan_.is_of_stream ? nullptr : thread_.object);
}

bool Columns::pin_again() {
  return std::ranges::all_of(ranges_,
                             [&](const Range& each) { return each.header.length == 0 || pin(each.memory.scope); });
}

std::span<std::byte> Columns::accessible_bytes(const Input& memory) {
  const RawMemory& found = graph_.found_memory(memory.path);
  if (!pin(found.scope) || (memory.is_written && found.is_read_only) || found.alignment() < memory.alignment) return {};
  if (memory.slot == analyzer::kNoInput) return found.bytes;
  prepare(memory.slot);
  const std::span<std::byte> rest = found.bytes.subspan(std::min(slots_[memory.slot], found.bytes.size()));
  return rest.first(std::min<size_t>(rest.size(), analyzer::kBytesOfWindow));
}

// Ranges over the very same elements are one array to the plan, whose guards then know what may overlap.
uint64_t Columns::range_over(const Input& memory) {
  RawMemory found = graph_.found_memory(memory.path);
  const std::span<std::byte> bytes = found.bytes = accessible_bytes(memory);
  auto range = std::ranges::find_if(ranges_, [&](const Range& each) {
    return each.memory.bytes.data() == bytes.data() && each.memory.bytes.size() == bytes.size() &&
           each.memory.kind.maps_file == found.kind.maps_file && each.element == memory.element;
  });
  if (range == ranges_.end()) {
    const bool may_stay = residency_ != nullptr && !bytes.empty() && residency_->is_large_enough(bytes.size());
    const bool is_worth_watching = found.kind.maps_file && std::ssize(bytes) >= kBytesOfPiece;
    const bool is_mirrored = !memory.is_written && (may_stay || is_worth_watching);
    range = ranges_.emplace(range, found, memory.element,
                            is_mirrored ? Mirror::of(bytes, *found.owner, found.kind.maps_file) : nullptr, may_stay);
  }
  return reinterpret_cast<uint64_t>(&range->header);
}

Columns::Range::Range(const RawMemory& memory, ir::Element element, std::shared_ptr<Mirror> mirror, bool may_stay)
    : memory(memory),
      element(element),
      mirror(std::move(mirror)),
      header(memory.bytes.data(), static_cast<int32_t>(memory.bytes.size() / classfile::size_of(element))) {
  if (may_stay && this->mirror != nullptr && this->mirror->pages() != nullptr) header.mirror = this->mirror.get();
}

bool Columns::Range::is_watched() const { return mirror != nullptr && mirror->is_watched(); }

const analyzer::Buffer* Columns::Range::buffer_in(const analyzer::Binding& binding) const {
  const auto buffer =
      std::ranges::find(binding.buffers, reinterpret_cast<uint64_t>(&header), &analyzer::Buffer::reference);
  return buffer != binding.buffers.end() ? &*buffer : nullptr;
}

double Columns::bytes_of_mirrored_files(const analyzer::Binding& binding) const {
  double bytes = 0;
  for (const Range& range : ranges_) {
    const analyzer::Buffer* const file = range.as_file_in(binding);
    if (file != nullptr && range.header.mirror != nullptr && !range.is_watched()) bytes += bytes_touched(*file);
  }
  return bytes;
}

bool Columns::read_files(const analyzer::Binding& binding, bool for_device) {
  return std::ranges::all_of(ranges_, [&](Range& range) {
    const analyzer::Buffer* const file = range.as_file_in(binding);
    if (file == nullptr) return true;
    if (!(for_device && range.header.mirror != nullptr) && !range.is_watched()) return copy_file(range, *file);
    range.header.first = range.mirror->elements();
    return range.mirror->refresh(*file, pool_);
  });
}

bool Columns::copy_file(Range& file, const analyzer::Buffer& buffer) {
  if (!file.copy) file.copy = Column(file.element, file.header.length);
  if (!file.copy) return false;
  if (file.bytes_copied > 0 && file.bytes_copied + bytes_touched(buffer) > Copies::kLeastMemoryLimit / 2) {
    file.copy.discard();
    file.bytes_copied = 0;
  }
  file.bytes_copied += bytes_touched(buffer);
  file.header.first = file.copy->data<std::byte>();
  std::vector<Extent> pieces = pieces_of(buffer);
  return try_to_copy(pool_, pieces, file.header.original, file.header.first);
}

// No target can tell that a range lies in an array, which may be resident.
void Columns::fetch_ranges(const analyzer::Binding& binding) const {
  for (const Range& range : ranges_) {
    const analyzer::Buffer* const part = range.buffer_in(binding);
    vm::Array* const array = ObjectGraph::as_array(range.memory.array);
    if (array == nullptr || part == nullptr) continue;
    analyzer::Buffer whole;
    whole.reference = vm::Slot::of(array).bits;
    whole.length = array_length(whole.reference);
    whole.element = vm::header_of(array).klass().element_type;
    const auto in_array = [&](Extent elements) -> Extent {
      if (elements.empty()) return {};
      const int64_t first = range.memory.bytes.data() - array->data<std::byte>();
      const int64_t size = classfile::size_of(range.element);
      const int64_t unit = classfile::size_of(whole.element);
      return {(first + elements.begin * size) / unit, (first + elements.end * size + unit - 1) / unit};
    };
    whole.read = in_array(part->read);
    whole.written = in_array(part->written);
    Residency::fetch(whole);
  }
}

bool Columns::prepare_all() {
  for (analyzer::PathId path = 0; path < heap_plan_.paths.size(); ++path) {
    if (heap_plan_.paths[path].is_used) graph_.members(path);
  }
  for (InputId id = 0; id < slots_.size(); ++id) {
    if (heap_plan_.inputs[id].is_used && !prepare(id)) return false;
  }
  at_entry_ = slots_;
  return !graph_.has_overflowed();
}

void Columns::finish(vm::Thread& thread, vm::Slot* slots) {
  pins_.clear();
  for (InputId id = 0; id < slots_.size(); ++id) {
    const Input& input = heap_plan_.inputs[id];
    if (slots_[id] == at_entry_[id]) continue;
    if (input.kind == Kind::Slot) slots[input.slot].bits = slots_[id];
    if (input.kind == Kind::Element && graph_.place_of(id) != nullptr) {
      vm::store_value(input.element, graph_.place_of(id), {slots_[id]});
    }
    if (input.kind != Kind::Field) continue;
    const vm::Field& field = field_of(input.field);
    Object* const holder = graph_.found(input.path)[0];
    if (field.is_static() || vm::is_instance(holder, *field.holder)) {
      vm::store_value(field.type, field.address(holder), {slots_[id]});
    }
  }
  for (const analyzer::Output& output : heap_plan_.outputs) make_objects(thread, heap_plan_, output, graph_, columns_);
  add_increments(heap_plan_, graph_, slots_, columns_);
}

std::vector<Columns::Reach> Columns::reaches(const analyzer::Binding& binding, bool only_written,
                                             Inputs left_out) const {
  std::vector<Reach> reaches;
  for (InputId id = 0; id < slots_.size(); ++id) {
    const Input& input = heap_plan_.inputs[id];
    if (!columns_[id] || is_kernels_own(input.kind)) continue;
    if (std::ranges::count(left_out, id) != 0) continue;
    const auto buffer = std::ranges::find(binding.buffers, slots_[id], &analyzer::Buffer::reference);
    if (buffer == binding.buffers.end()) continue;
    const Extent elements = only_written ? buffer->written : hull(buffer->read, buffer->written);
    if (elements.empty()) continue;
    Extent positions = elements;
    if (input.is_transposed) {
      positions = {0, std::ssize(graph_.found(input.path))};
    } else if (input.kind == Kind::Array) {
      const int32_t pitch = graph_.found_pitch(input);
      positions = {elements.begin / pitch, (elements.end - 1) / pitch + 1};
    }
    reaches.push_back({id, elements, positions});
  }
  return reaches;
}

Result<void> Columns::inspect(const analyzer::Binding& binding) {
  std::vector<Extent> positions(slots_.size());
  for (const Reach& reach : reaches(binding, false)) positions[reach.input] = reach.positions;
  CRATON_TRY(check_ranges(binding));
  return check_distinct(heap_plan_, graph_, positions);
}

Copies Columns::copies(const analyzer::Binding& binding, Inputs in_place) const {
  Copies total = {prices::kStoredObject * static_cast<double>(binding.grid.points * std::ssize(heap_plan_.outputs))};
  for (const Reach& reach : reaches(binding, false, in_place)) {
    const Input& input = heap_plan_.inputs[reach.input];
    const bool is_row = input.kind == Kind::Array;
    const auto positions = static_cast<double>(reach.positions.size());
    const double elements =
        !is_row ? positions
        : input.is_transposed
            ? positions * static_cast<double>(columns_in(reach.elements, reach.positions.size()).size())
            : static_cast<double>(reach.elements.size());
    const double bytes = elements * classfile::size_of(input.element);
    const double nanos =
        is_row ? positions * prices::kCopiedRow + bytes * prices::kCopiedByteOfRow : positions * prices::kCopiedField;
    total = total + (input.is_written ? Copies{prices::kFactorForWriting * nanos, 2 * bytes} : Copies{nanos, bytes});
  }
  for (const analyzer::Buffer& buffer : binding.buffers) {
    total.bytes += static_cast<double>(buffer.scratch.size()) * classfile::size_of(buffer.element);
  }
  for (const Range& range : ranges_) {
    const analyzer::Buffer* const file = range.as_file_in(binding);
    const double bytes = file != nullptr && !range.is_watched() ? bytes_touched(*file) : 0;
    total = total + Copies{bytes * prices::kCopiedByte, range.header.mirror != nullptr ? 0 : bytes};
  }
  return total;
}

void Columns::trim() {
  if (std::exchange(bytes_loaded_, 0) == 0 || bytes_of_copies_ <= Copies::kLeastMemoryLimit) return;
  for (InputId id = 0; id < slots_.size(); ++id) {
    if (is_kernels_own(heap_plan_.inputs[id].kind)) continue;
    columns_[id].discard();
    as_loaded_[id].discard();
  }
}

std::vector<InputId> Columns::all() const {
  std::vector<InputId> inputs;
  for (InputId id = 0; id < slots_.size(); ++id) {
    if (columns_[id]) inputs.push_back(id);
  }
  return inputs;
}

std::vector<InputId> Columns::slab_tables() const {
  std::vector<InputId> inputs = all();
  std::erase_if(inputs, [&](InputId id) { return Column::slab_table_of(slots_[id]) == nullptr; });
  return inputs;
}

std::vector<InputId> Columns::resident_tables(const analyzer::Binding& binding,
                                              std::span<vm::PagedArray* const> residents) const {
  std::vector<InputId> inputs = slab_tables();
  std::erase_if(inputs, [&](InputId id) {
    const size_t buffer =
        std::ranges::find(binding.buffers, slots_[id], &analyzer::Buffer::reference) - binding.buffers.begin();
    return buffer >= residents.size() || residents[buffer] == nullptr;
  });
  return inputs;
}

size_t Columns::objects_found() const {
  size_t count = 0;
  for (analyzer::PathId path = 0; path < heap_plan_.paths.size(); ++path) {
    if (heap_plan_.paths[path].is_used) count += graph_.found(path).size();
  }
  return count;
}

// A task takes the same positions from each column of a table.
void Columns::for_each_slice(const std::vector<Reach>& reaches, void (Columns::*copy)(const Reach&)) {
  std::vector<analyzer::PathId> tables;
  tables.reserve(reaches.size());
  for (const Reach& reach : reaches) tables.push_back(heap_plan_.inputs[reach.input].path);
  std::ranges::sort(tables);
  tables.erase(std::ranges::unique(tables).begin(), tables.end());
  for (const analyzer::PathId table : tables) {
    std::vector<Reach> own;
    Extent whole;
    int64_t slice = kElementsPerSlice;
    for (const Reach& reach : reaches) {
      const Input& input = heap_plan_.inputs[reach.input];
      if (input.path != table) continue;
      own.push_back(reach);
      whole = hull(whole, reach.positions);
      if (input.kind == Kind::Array)
        slice = kElementsPerSlice / graph_.found_stride(table) + (input.is_transposed ? 16 : 1);
    }
    const auto run_task = [&](int64_t task) {
      const int64_t first = whole.begin + task * kSlicesPerTask * slice;
      for (int64_t begin = first; begin < first + kSlicesPerTask * slice; begin += slice) {
        for (Reach part : own) {
          part.positions = {std::max(begin, part.positions.begin), std::min(begin + slice, part.positions.end)};
          if (!part.positions.empty()) (this->*copy)(part);
        }
      }
    };
    const int64_t tasks = (whole.size() - 1) / (kSlicesPerTask * slice) + 1;
    if (pool_ != nullptr) pool_->run(tasks, run_task);
    for (int64_t task = 0; pool_ == nullptr && task < tasks; ++task) run_task(task);
  }
}

void Columns::load(const analyzer::Binding& binding, Inputs in_place) {
  const double bytes = copies(binding, in_place).bytes;
  if (bytes_loaded_ + bytes > Copies::kLeastMemoryLimit / 2) trim();
  bytes_loaded_ += bytes;
  fetch_ranges(binding);
  const std::vector<Reach> copied = reaches(binding, false, in_place);
  for (const Reach& reach : copied) {
    Residency::fetch(*std::ranges::find(binding.buffers, slots_[reach.input], &analyzer::Buffer::reference));
  }
  if (pool_ != nullptr && bytes_of_copies_ > Copies::kLeastMemoryLimit) populate(*pool_, memory_of(copied));
  for_each_slice(copied, &Columns::gather);
}

std::vector<std::span<std::byte>> Columns::memory_of(const std::vector<Reach>& reaches) const {
  std::vector<std::span<std::byte>> ranges;
  for (const Reach& reach : reaches) {
    const size_t size = classfile::size_of(heap_plan_.inputs[reach.input].element);
    for (const Column* const column : {&columns_[reach.input], &as_loaded_[reach.input]}) {
      if (*column)
        ranges.emplace_back((*column)->data<std::byte>() + reach.elements.begin * size, reach.elements.size() * size);
    }
  }
  return ranges;
}

void Columns::store(const analyzer::Binding& binding, Inputs in_place) {
  for_each_slice(reaches(binding, true, in_place), &Columns::scatter);
}

std::span<const uint64_t> Columns::observe(const vm::Slot* slots, const analyzer::Binding& binding,
                                           std::span<const uint64_t> kernel_slots,
                                           const std::function<void(uint64_t)>& take_from_kernel) {
  for_each_slice(reaches(binding, false), &Columns::gather);
  for (InputId id = 0; id < slots_.size(); ++id) {
    const Input& input = heap_plan_.inputs[id];
    if (columns_[id] && is_kernels_own(input.kind)) take_from_kernel(slots_[id]);
    if (!input.is_used || columns_[id]) continue;
    if (input.kind == Kind::Counter || input.kind == Kind::Derived || input.kind == Kind::Increments)
      slots_[id] = kernel_slots[id];
    if (input.kind == Kind::Slot) slots_[id] = slots[input.slot].bits;
    if (input.kind == Kind::Field || input.kind == Kind::Element) slots_[id] = graph_.value_of(id);
  }
  for (const analyzer::Output& output : heap_plan_.outputs) describe_objects(heap_plan_, output, graph_, columns_);
  return slots_;
}

void Columns::gather(const Reach& reach) {
  const Input& input = heap_plan_.inputs[reach.input];
  const ObjectGraph::Members members = graph_.found(input.path);
  vm::Array& column = *columns_[reach.input].get();
  if (input.kind == Kind::Field || input.kind == Kind::Array) {
    return with_width(input.element, [&]<typename T>(T) {
      const auto copy = [&](const auto& visit) {
        for_each_place<T>(input, graph_, reach.elements, reach.positions, visit);
      };
      T* const values = column.data<T>();
      if (!input.is_written) return copy([values](int64_t index, const T& place) { values[index] = place; });
      T* const as_loaded = as_loaded_[reach.input]->data<T>();
      copy([values, as_loaded](int64_t index, const T& place) {
        as_loaded[index] = values[index] = vm::load_shared(place);
      });
    });
  }
  const std::vector<analyzer::ClassId>& known = heap_plan_.paths[input.path].known_classes;
  for (int64_t p = reach.positions.begin; p < reach.positions.end; ++p) {
    Object* const member = members[p];
    if (input.kind == Kind::Identity) {
      column.data<void*>()[p] = member;
    } else if (input.kind == Kind::Lengths) {
      const vm::Array* array = ObjectGraph::as_array(member);
      column.data<int32_t>()[p] = array != nullptr ? vm::header_of(array).length : 0;
    } else if (member == nullptr) {
      column.data<int32_t>()[p] = 0;
    } else {
      const auto found = std::ranges::find(known, id_of(vm::header_of(member).klass()));
      column.data<int32_t>()[p] = found != known.end() ? static_cast<int32_t>(found - known.begin()) + 1 : -1;
    }
  }
}

// What the kernel has left as it was stays untouched, since another thread may own it.
void Columns::scatter(const Reach& reach) {
  const Input& input = heap_plan_.inputs[reach.input];
  with_width(input.element, [&]<typename T>(T) {
    const T* const values = columns_[reach.input]->data<T>();
    const T* const as_loaded = as_loaded_[reach.input]->data<T>();
    for_each_place<T>(input, graph_, reach.elements, reach.positions, [values, as_loaded](int64_t index, T& place) {
      if (values[index] != as_loaded[index]) place = values[index];
    });
  });
}

}  // namespace craton::offload
