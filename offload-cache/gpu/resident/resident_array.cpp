#include "offload-cache/gpu/resident/resident_array.hpp"

#include <chrono>
#include <thread>

#include "offload-cache/gpu/resident/mirror.hpp"
#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/gpu/resident/temporary.hpp"
#include "offload-cache/observe/clock.hpp"
#include "support/assert.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using analyzer::Pattern;

// A thread whose fault has been served gets this long to repeat its access, or another's launches could starve it.
constexpr int64_t kGraceNanos = 200'000;

constexpr size_t kChunksPerChunkAhead = 4;
constexpr int64_t kMostBytesAhead = int64_t{32} << 20;

constexpr int kMostFutileLaunches = 3;

// To move so many numbers one by one takes about as long as to fetch a large chunk and send it back.
constexpr int kFewFaults = 16;

constexpr int kCopiesPerExchange = 3;

Extent shifted(Extent bytes, int64_t by) { return bytes.empty() ? Extent{} : Extent{bytes.begin + by, bytes.end + by}; }

vm::RowSlab* slab_of_row(const analyzer::Buffer& buffer) {
  return vm::RowSlab::containing(reinterpret_cast<const void*>(buffer.reference));
}

// Of element 0 in the pages. None for a table whose elements do not lie there as they do in its column.
inline std::optional<int64_t> offset_of(const analyzer::Buffer& buffer) {
  if (const SlabTable* const table = Column::slab_table_of(buffer.reference)) {
    if (!table->is_in_order || table->is_transposed) return std::nullopt;
    return table->slab->layout().elements_at(table->first_row);
  }
  vm::RowSlab* const slab = slab_of_row(buffer);
  return slab != nullptr ? slab->offset_of(reinterpret_cast<const vm::Array*>(buffer.reference) + 1) : 0;
}

Extent in_bytes(Extent elements, ir::Element element) {
  const int size = classfile::size_of(element);
  return elements.empty() ? Extent{} : Extent{elements.begin * size, elements.end * size};
}

int64_t span_of(int64_t run, std::span<const Pattern::Axis> axes) {
  for (const auto [stride, count] : axes) run += stride * (count - 1);
  return run;
}

// Whether it pays to send only what lies between a pattern's runs, as the border of a stencil's output.
bool has_few_gaps(const Pattern& pattern, int size) {
  const std::span<const Pattern::Axis> axes = pattern.axes;
  for (size_t i = 0; i < axes.size(); ++i) {
    if (axes[i].stride < span_of(pattern.run, axes.first(i))) return false;
  }
  return pattern.run * size >= prices::kBusBytesPerRow &&
         (axes.size() == 1 || pattern.run * axes[0].count * size >= prices::kBusBytesPerCall);
}

// Of a pattern whose elements have `size` bytes. Returns how many bytes it has sent.
cuda::Result<int64_t> upload_gaps(const ResidentArray& resident, Bus& bus, int size, int64_t first, int64_t run,
                                  std::span<const Pattern::Axis> axes) {
  if (axes.empty()) return 0;
  const auto [stride, count] = axes.back();
  const std::span inner = axes.first(axes.size() - 1);
  const int64_t filled = span_of(run, inner);
  const int64_t offset = (first + filled) * size;
  CRATON_TRY(bus.upload_rows(resident.memory.address() + offset, resident.pages.find(offset), stride * size,
                             (stride - filled) * size, count - 1));
  int64_t bytes = (stride - filled) * size * (count - 1);
  for (int64_t i = 0; !inner.empty() && i < count; ++i)
    bytes += CRATON_TRY_VALUE(upload_gaps(resident, bus, size, first + i * stride, run, inner));
  return bytes;
}

}  // namespace

vm::PagedArray* pages_of(const analyzer::Buffer& buffer) {
  if (const SlabTable* const table = Column::slab_table_of(buffer.reference)) return table->slab;
  if (vm::PagedArray* const pages = Temporary::pages_of(buffer.reference)) return pages;
  if (const Mirror* const mirror = MemoryRange::mirror_of(buffer.reference))
    return buffer.written.empty() ? mirror->pages() : nullptr;
  vm::RowSlab* const slab = slab_of_row(buffer);
  return slab != nullptr ? slab : vm::PagedArray::of(reinterpret_cast<vm::Array*>(buffer.reference));
}

Reach::Reach(const analyzer::Buffer& buffer) {
  const std::optional<int64_t> offset = offset_of(buffer);
  const int64_t size = classfile::size_of(buffer.element);
  const auto in_pages = [&](Extent elements) -> Extent {
    if (elements.empty()) return {};
    if (offset) return {*offset + elements.begin * size, *offset + elements.end * size};
    const SlabTable& table = *Column::slab_table_of(buffer.reference);
    return {table.slab->layout().header_at(table.first_row), table.slab->layout().header_at(table.end_row)};
  };
  read = in_pages(buffer.read);
  written = in_pages(buffer.written);
}

ResidentArray::ResidentArray(Residency& residency, vm::PagedArray& array)
    : array(array),
      pages(array.pages()),
      chunks(pages.chunks()),
      order(array.is_slab() ? static_cast<vm::RowSlab&>(array).layout() : vm::RowLayout{}),
      residency_(residency) {}

void ResidentArray::open_pages() {
  if (is_guarded_) residency_.open(*this);
}

void ResidentArray::on_array_collected() { residency_.note_dead(*this); }

void ResidentArray::on_pages_unused(std::vector<std::span<std::byte>> unused) {
  residency_.note_unused(*this, std::move(unused));
}

ResidentArray::View ResidentArray::view_of(const analyzer::Buffer& buffer) const {
  const SlabTable* const table = Column::slab_table_of(buffer.reference);
  if (table == nullptr) return {order.on_device(offset_of(buffer).value_or(0))};
  View view = {order.layout().elements_at(table->first_row)};
  if (table->is_transposed) {
    view.transposed = {table->positions, columns_in(buffer.read, table->positions), order.layout().pitch,
                       classfile::size_of(buffer.element)};
  }
  return view;
}

cuda::DevicePtr ResidentArray::address_of(const analyzer::Buffer& buffer) const {
  if (memory.size() == 0) return 0;
  const View view = view_of(buffer);
  return view.transposed ? transposed.memory.address() : memory.address() + view.offset;
}

int64_t ResidentArray::place_of_member(const analyzer::Buffer& table, int64_t position) const {
  const vm::Object* const member = Column::table_of(table.reference).members[position];
  return order.place_of(static_cast<vm::RowSlab&>(array).index_of(member));
}

int64_t ResidentArray::misplaced_rows(const analyzer::Buffer& buffer) const {
  const SlabTable* const table = Column::slab_table_of(buffer.reference);
  if (table == nullptr || (table->is_in_order && order.is_as_on_host())) return 0;
  vm::Object* const* const members = Column::table_of(buffer.reference).members;
  int64_t count = 0;
  for (int64_t p = 0; p < table->positions; ++p) {
    count += members[p] != table->slab->row(order.row_in(table->first_row + p)) ? 1 : 0;
  }
  return count;
}

// A row takes its header along, so that all of the host's bytes have a place.
cuda::Result<void> ResidentArray::exchange_rows(int64_t a, int64_t b, cuda::Stream& stream) const {
  const vm::RowLayout& layout = order.layout();
  const cuda::DevicePtr first = memory.address() + layout.header_at(a);
  const cuda::DevicePtr second = memory.address() + layout.header_at(b);
  const cuda::DevicePtr spare = memory.address() + pages.all().size();
  CRATON_TRY(stream.copy(spare, first, layout.pitch));
  CRATON_TRY(stream.copy(first, second, layout.pitch));
  return stream.copy(second, spare, layout.pitch);
}

bool ResidentArray::lacks_transposed(const analyzer::Buffer& buffer) const {
  const SlabTable* const table = Column::slab_table_of(buffer.reference);
  return table != nullptr && table->is_transposed &&
         (transposed.made_at < changed_at || transposed.first_row != table->first_row ||
          transposed.positions != table->positions ||
          !transposed.columns.contains(columns_in(buffer.read, table->positions)));
}

// What needs no upload, but for its gaps, because the launch writes it and reads none of it.
Extent ResidentArray::replaced_by(const analyzer::Buffer& buffer) const {
  const std::optional<int64_t> offset = offset_of(buffer);
  if (buffer.patterns.size() != 1 || !offset || !order.is_as_on_host()) return {};
  const Pattern& pattern = buffer.patterns.front();
  const Extent elements = {pattern.first, pattern.first + span_of(pattern.run, pattern.axes)};
  if (!intersection(elements, buffer.read).empty()) return {};
  const Extent bytes = shifted(in_bytes(elements, buffer.element), *offset);
  if (pattern.axes.empty()) return bytes;
  // The host's gaps may be stale where the device has any part.
  bool is_fresh = has_few_gaps(pattern, classfile::size_of(buffer.element));
  for_each_chunk({{}, bytes}, [&](size_t i, Extent /*read*/, Extent written) {
    is_fresh &= intersection(chunks[i].valid, written).empty();
  });
  return is_fresh ? bytes : Extent{};
}

// What is valid in a chunk stays one range, so whatever lies between it and `wanted` goes too.
void ResidentArray::add_missing(size_t chunk, Extent wanted, Extent replaced, std::vector<Extent>& missing) const {
  const Extent whole = hull(chunks[chunk].valid, wanted);
  const auto around = [](Extent outer, Extent hole) -> std::array<Extent, 2> {
    if (intersection(outer, hole).empty()) return {outer, {}};
    return {{{outer.begin, hole.begin}, {hole.end, outer.end}}};
  };
  for (const Extent invalid : around(whole, chunks[chunk].valid)) {
    for (const Extent part : around(invalid, replaced)) {
      if (part.empty()) continue;
      const bool continues = !missing.empty() && missing.back().end == part.begin &&
                             pages.find(part.begin - 1) + 1 == pages.find(part.begin);
      if (!continues) missing.push_back(part);
      missing.back().end = part.end;
    }
  }
}

bool ResidentArray::lacks_any_of(const Reach& reach) const {
  bool lacks = false;
  for_each_chunk(
      reach, [&](size_t i, Extent read, Extent written) { lacks |= !chunks[i].valid.contains(hull(read, written)); });
  return lacks;
}

Migration ResidentArray::price_migration(const analyzer::Buffer& buffer) const {
  const Extent replaced = replaced_by(buffer);
  std::vector<Extent> missing;
  int64_t to_migrate = 0;
  int64_t to_fetch = 0;
  for_each_chunk(Reach(buffer), [&](size_t i, Extent read, Extent written) {
    add_missing(i, hull(read, written), replaced, missing);
    to_migrate += written.size() - intersection(written, chunks[i].dirty).size();
    to_fetch += chunks[i].dirty.size();
  });
  for (const Extent part : missing) to_migrate += part.size();
  to_migrate += misplaced_rows(buffer) * kCopiesPerExchange * prices::kBusBytesPerCall;
  return {static_cast<double>(to_migrate), static_cast<double>(to_fetch)};
}

bool ResidentArray::protect(const Reach& reach) {
  is_guarded_ = true;  // Set first: a thread that pins meanwhile either sees this, or is seen below.
  if (array.is_pinned() || pages.is_stuck()) return false;
  judge_benefit(reach);
  judge_faults();
  if (served_thread_ == pthread_self()) served_address_ = nullptr;
  bool holds = true;
  bool is_first = true;
  for_each_chunk(reach, [&](size_t i, Extent /*read*/, Extent written) {
    const Guard guard = written.empty() ? Guard::ReadOnly : Guard::Hidden;
    if (!holds || pages.guard_of(i) >= guard) return;
    if (std::exchange(is_first, false)) {
      install_fault_handler();
      const int64_t grace = served_thread_ == pthread_self() ? 0 : served_at_ + kGraceNanos - now_nanos();
      std::this_thread::sleep_for(std::chrono::nanoseconds(grace));
    }
    holds = pages.tighten(i, guard);
  });
  return holds;
}

// Until the launch commits, what it replaces is a hole in its chunks, which another use of them would take for valid.
cuda::Result<void> ResidentArray::upload(const analyzer::Buffer& buffer, bool is_only_use, Bus& bus, int64_t& bytes) {
  const Reach reach(buffer);
  const Extent replaced = is_only_use ? replaced_by(buffer) : Extent{};
  std::vector<Extent> missing;
  for_each_chunk(
      reach, [&](size_t i, Extent read, Extent written) { add_missing(i, hull(read, written), replaced, missing); });
  std::vector<Extent> runs;
  for (const Extent part : missing) order.for_each_run(part, [&](Extent run) { runs.push_back(run); });
  for (const Extent run : runs) {
    CRATON_TRY(bus.upload(memory.address() + order.on_device(run.begin), pages.find(run.begin), run.size()));
    bytes += run.size();
  }
  if (!replaced.empty()) {
    const Pattern& pattern = buffer.patterns.front();
    const int size = classfile::size_of(buffer.element);
    bytes += CRATON_TRY_VALUE(upload_gaps(*this, bus, size, replaced.begin / size, pattern.run, pattern.axes));
  }
  for_each_chunk(reach, [&](size_t i, Extent read, Extent written) {
    const Extent whole = hull(chunks[i].valid, hull(read, written));
    if (intersection(whole, replaced).empty()) chunks[i].valid = whole;
  });
  return {};
}

void ResidentArray::commit(const Reach& reach) {
  for_each_chunk(reach, [&](size_t i, Extent read, Extent written) {
    chunks[i].valid = hull(chunks[i].valid, hull(read, written));
    CRATON_ASSERT(written.empty() || pages.guard_of(i) == Guard::Hidden, "any access to a dirty chunk must fault");
    if (!written.empty()) chunks[i].dirty = hull(chunks[i].dirty, written);
  });
}

bool ResidentArray::loosen(size_t chunk, Guard guard) {
  CRATON_ASSERT(chunks[chunk].dirty.empty(), "the host must not see a chunk that is newer on the device");
  was_loosened_ |= pages.guard_of(chunk) > guard;
  if (!pages.loosen(chunk, guard)) return false;
  if (guard == Guard::Open) chunks[chunk] = {};
  served_at_ = now_nanos();
  return true;
}

bool ResidentArray::open_all() {
  const bool is_open = pages.open_all();
  std::ranges::fill(chunks, Chunk{});
  served_at_ = now_nanos();
  leave_to_host();
  return is_open;
}

void ResidentArray::loosen_all(Guard guard) {
  for (size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    if (!loosen(chunk, guard)) return void(open_all());
  }
}

bool ResidentArray::expects_few_faults() {
  faults_ = std::min(faults_ + 1, kFewFaults + 1);
  return had_few_faults_ && faults_ <= kFewFaults;
}

// A few faults on whole chunks may hide many accesses, so each wrong guess makes the next one wait longer.
void ResidentArray::judge_faults() {
  if (faults_ == 0) return;
  const bool were_few = std::exchange(faults_, 0) <= kFewFaults;
  if (had_few_faults_ && !were_few) scalar_backoff_.lose(1, visits_);
  had_few_faults_ = were_few && !scalar_backoff_.is_paused(++visits_);
}

// No kernel writes a header, and neither does a store on the device.
bool ResidentArray::is_in_header(int64_t offset) const {
  const int64_t row = order.layout().row_at(offset);
  return row >= 0 && offset < order.layout().elements_at(row);
}

bool ResidentArray::host_has(Extent bytes) const {
  const size_t chunk = pages.chunk_at(bytes.begin);
  return pages.guard_of(chunk) == Guard::Hidden && !pages.is_stuck() &&
         (is_in_header(bytes.begin) || intersection(chunks[chunk].dirty, bytes).empty());
}

bool ResidentArray::device_has(Extent bytes) const {
  const Chunk& chunk = chunks[pages.chunk_at(bytes.begin)];
  return !chunk.dirty.empty() && chunk.valid.contains(bytes) && !is_in_header(bytes.begin);
}

// An access of unknown kind is first taken for a read, and for a write if that has not let it through. Another thread's
// launch may have hidden the chunk again in between.
Reach ResidentArray::reach_of(const PageFault& fault) {
  const size_t chunk = pages.chunk_at(fault.address - pages.all().data());
  const bool is_repeated = fault.thread == served_thread_ && fault.address == served_address_;
  const bool writes = fault.access == PageFault::Access::Unknown
                          ? is_repeated || pages.guard_of(chunk) == Guard::ReadOnly
                          : fault.access == PageFault::Access::Write;
  served_thread_ = fault.thread;
  served_address_ = fault.address;
  const Extent bytes = read_ahead(chunk);
  return writes ? Reach({}, bytes) : Reach(bytes, {});
}

Extent ResidentArray::read_ahead(size_t chunk) {
  // A read and then a write may each fault in what was fetched last.
  const bool is_behind = chunk < next_in_order_ && chunk + chunks_in_order_ >= next_in_order_;
  if (is_behind) return pages.bytes_of(chunk);
  if (chunk != next_in_order_) chunks_in_order_ = 0;
  const size_t most = kMostBytesAhead / pages.bytes_of(0).size();
  next_in_order_ = std::min(chunk + 1 + std::min(chunks_in_order_ / kChunksPerChunkAhead, most), chunks.size());
  chunks_in_order_ += next_in_order_ - chunk;
  return hull(pages.bytes_of(chunk), pages.bytes_of(next_in_order_ - 1));
}

// A launch is futile if the host has been at the array since the last, and plain copies would move little more.
void ResidentArray::judge_benefit(const Reach& reach) {
  next_in_order_ = chunks_in_order_ = 0;
  if (array.is_paged_on_request || (!std::exchange(was_loosened_, false) && futile_launches_ == 0)) return;
  int64_t spared = 0;
  for_each_chunk(reach, [&](size_t i, Extent read, Extent written) {
    spared += intersection(read, chunks[i].valid).size() + intersection(written, chunks[i].dirty).size();
  });
  futile_launches_ = 4 * spared < reach.read.size() + reach.written.size() ? futile_launches_ + 1 : 0;
  if (futile_launches_ >= kMostFutileLaunches) leave_to_host();
}

void ResidentArray::leave_to_host() {
  futile_launches_ = 0;
  backoff_.lose(1, launches_);
}

}  // namespace craton::offload
