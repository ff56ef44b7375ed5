// Giving the host its arrays back: on request, at a page fault, and after an error.

#include "offload-cache/gpu/resident/residency.hpp"

#include <atomic>
#include <cstring>

#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "support/assert.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using Guard = ResidentArray::Guard;

Extent bytes_of(const ResidentArray& resident, const vm::ScalarAccess& access) {
  const int64_t offset = access.address - resident.pages.all().data();
  return {offset, offset + access.bytes};
}

}  // namespace

vm::PagedArray* Residency::candidate(const analyzer::Buffer& buffer) const {
  const size_t bytes = static_cast<size_t>(buffer.length) * classfile::size_of(buffer.element);
  if (smallest_array_ == 0 || buffer.fold || hull(buffer.read, buffer.written).empty()) return nullptr;
  vm::PagedArray* const array = pages_of(buffer);
  if (array == nullptr || array->is_pinned()) return nullptr;
  ResidentArray* const resident = ResidentArray::of(array);
  // A small part of a slab goes along with the rest.
  if (!is_large_enough(bytes) && !array->is_paged_on_request && resident == nullptr) return nullptr;
  return resident != nullptr && (&resident->residency() != this || resident->is_left_to_host()) ? nullptr : array;
}

Migration Residency::price_migration(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  if (const ResidentArray* const resident = ResidentArray::of(&candidate)) {
    const std::scoped_lock lock(resident->residency().mutex_);
    return resident->price_migration(buffer);
  }
  const Reach reach(buffer);
  return {static_cast<double>(reach.read.size() + reach.written.size())};
}

void Residency::fetch(const analyzer::Buffer& buffer) {
  ResidentArray* const resident = ResidentArray::of(pages_of(buffer));
  if (resident == nullptr) return;
  const std::scoped_lock lock(resident->residency().mutex_);
  resident->residency().bring_back(*resident, Reach(buffer));
}

void Residency::fetch_all(ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  bring_back(resident, {resident.all_bytes(), {}});
}

bool Residency::has_any_of(const ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  return resident.has_any();
}

void Residency::forget_results(ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  conclude_users_of(resident, true);
  if (resident.is_dirty()) --dirty_arrays_;
  for (ResidentArray::Chunk& chunk : resident.chunks) chunk.dirty = {};
  trim_log();
}

void Residency::discard(ResidentArray& resident, bool frees_memory) {
  const std::scoped_lock lock(mutex_);
  forget_results(resident);
  bring_back(resident, {{}, resident.all_bytes()});
  if (!frees_memory) return;
  if (const DeviceContext::Scope scope{gpu_}) free_memory_of(resident);
}

void Residency::open(ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  if (bring_back(resident, {{}, resident.all_bytes()})) resident.note_all_open();
}

PageFault::Answer Residency::serve(PageFault& fault) {
  using enum PageFault::Answer;
  const std::scoped_lock lock(mutex_);
  const auto after = arrays_.upper_bound(fault.address);
  if (after == arrays_.begin()) return Foreign;
  ResidentArray& resident = *std::prev(after)->second;
  if (fault.address >= resident.pages.all().data() + resident.pages.all().size()) return Foreign;
  if (fault.scalar) {
    if (store_scalar(resident, *fault.scalar)) return Served;
  } else {
    const auto access =
        resident.expects_few_faults() ? find_faulting_scalar(fault.context, fault.address) : std::nullopt;
    if (access && copy_scalar(resident, fault.scalar.emplace(*access))) return Copied;
    if (bring_back(resident, resident.reach_of(fault))) return Served;
  }
  // As for any page that the system cannot supply, the signal goes to the process.
  retry_on_bad_alloc([] { kDecisions.log(LogLevel::Warn, "the system refuses to unprotect a resident array"); });
  return Foreign;
}

// Fetches what the access reads. False if it had better have its chunk.
bool Residency::copy_scalar(ResidentArray& resident, ScalarCopy& copy) {
  const Extent bytes = bytes_of(resident, copy.access);
  const auto fetch = [&]() -> cuda::Result<void> {
    timeline::Span span("fetch for the host from", resident.last_writer->name());
    const Bus::Piece piece = {resident.memory.address() + resident.order.on_device(bytes.begin),
                              reinterpret_cast<std::byte*>(&copy.bits), copy.access.bytes};
    CRATON_TRY(download_pieces(resident, {&piece, 1}));
    span.add_bytes(bytes.size());
    gpu_.count_download(*resident.last_writer, bytes.size());
    return {};
  };
  bool is_copied = false;
  retry_on_bad_alloc([&] {
    conclude_users_of(resident, true);
    if (copy.access.writes && !resident.device_has(bytes)) return;
    if (resident.host_has(bytes)) std::memcpy(&copy.bits, resident.pages.find(bytes.begin), copy.access.bytes);
    is_copied = !copy.access.reads || resident.host_has(bytes);
    if (is_copied || !resident.device_has(bytes)) return;
    const DeviceContext::Scope scope(gpu_);
    is_copied = scope && holds_or_recover(fetch());
  });
  return is_copied;
}

// Other threads may have done anything to the chunk since the copy was made. False as for bring_back.
bool Residency::store_scalar(ResidentArray& resident, const ScalarCopy& copy) {
  const Extent bytes = bytes_of(resident, copy.access);
  const int64_t offset = resident.order.on_device(bytes.begin);
  const auto send = [&]() -> cuda::Result<void> {
    queues_[0].latest = ++serial_;
    CRATON_TRY(order_use(resident, 0, true));
    return queues_[0].bus->upload(resident.memory.address() + offset, reinterpret_cast<const std::byte*>(&copy.bits),
                                  copy.access.bytes);
  };
  bool is_sent = false;
  retry_on_bad_alloc([&] {
    conclude_users_of(resident, true);
    log_.reserve_edits(1);
    const DeviceContext::Scope scope(gpu_);
    is_sent = scope && resident.device_has(bytes) && holds_or_recover(send());
    if (!is_sent) return;
    Extent& dirty = resident.chunks[resident.pages.chunk_at(bytes.begin)].dirty;
    dirty = hull(dirty, bytes);
    log_.add_store(resident, offset, copy.access.bytes, copy.bits);
    gpu_.count_upload(*resident.last_writer, bytes.size());
  });
  if (is_sent) {
    trim_log();
    return true;
  }
  if (!bring_back(resident, {{}, bytes})) return false;
  // In one step, since other threads may be reading it.
  const auto store = [&]<typename T>(T bits) { std::atomic_ref(*reinterpret_cast<T*>(copy.access.address)) = bits; };
  switch (copy.access.bytes) {
    case 1: store(static_cast<uint8_t>(copy.bits)); break;
    case 2: store(static_cast<uint16_t>(copy.bits)); break;
    case 4: store(static_cast<uint32_t>(copy.bits)); break;
    default: store(copy.bits);
  }
  return true;
}

bool Residency::holds_or_recover(const cuda::Result<void>& result) {
  if (result) return true;
  gpu_.note_failure(kSubject, result.error().message);
  recover();
  return false;
}

// Lets the host read and write as far as `reach` says.
bool Residency::bring_back(ResidentArray& resident, const Reach& reach) {
  CRATON_ASSERT(mutex_.is_held_by_caller(), "a launch may be changing the same chunks");
  download_or_recover(resident, reach);
  bool holds = true;
  resident.for_each_chunk(reach, [&](size_t chunk, Extent /*read*/, Extent written) {
    if (!written.empty()) log_.release(resident, chunk, false);
    holds = holds && resident.loosen(chunk, written.empty() ? Guard::ReadOnly : Guard::Open);
  });
  if (!holds) {
    download_or_recover(resident, {resident.all_bytes(), {}});
    for (size_t chunk = 0; chunk < resident.chunks.size(); ++chunk) log_.release(resident, chunk, false);
    holds = resident.open_all();
  }
  trim_log();
  return holds;
}

void Residency::download_or_recover(ResidentArray& resident, const Reach& reach) {
  retry_on_bad_alloc([&] {
    conclude_users_of(resident, true);
    holds_or_recover(download(resident, reach));
  });
}

cuda::Result<void> Residency::download(ResidentArray& resident, const Reach& reach) {
  std::vector<size_t> chunks;
  resident.for_each_chunk(reach, [&](size_t chunk, Extent /*read*/, Extent /*written*/) {
    if (!resident.chunks[chunk].dirty.empty()) chunks.push_back(chunk);
  });
  if (chunks.empty()) return {};
  const DeviceContext::Scope scope(gpu_);
  if (!scope) return cuda::DriverError::from_call("cuMemcpyDtoHAsync", cuda::kDeinitialized);

  timeline::Span span("fetch for the host from", resident.last_writer->name());
  std::vector<Bus::Piece> pieces;
  int64_t bytes = 0;
  for (const size_t chunk : chunks) {
    const Extent dirty = resident.chunks[chunk].dirty;
    log_.release(resident, chunk, dirty.contains(resident.pages.bytes_of(chunk)));
    resident.order.for_each_run(dirty, [&](Extent run) {
      const Bus::Piece next = {resident.memory.address() + resident.order.on_device(run.begin),
                               resident.pages.find(run.begin), 0};
      const bool continues = !pieces.empty() && pieces.back().device + pieces.back().bytes == next.device &&
                             pieces.back().host + pieces.back().bytes == next.host;
      if (!continues) pieces.push_back(next);
      pieces.back().bytes += run.size();
    });
    bytes += dirty.size();
  }
  CRATON_TRY(download_pieces(resident, pieces));
  span.add_bytes(bytes);
  gpu_.count_download(*resident.last_writer, bytes);
  resident.fetched_bytes += bytes;
  for (const size_t chunk : chunks) {
    resident.chunks[chunk].dirty = {};
    resident.chunks[chunk].before_image = -1;
  }
  CRATON_ASSERT(dirty_arrays_ > 0, "an array with a dirty chunk has been counted");
  if (!resident.is_dirty()) --dirty_arrays_;
  return {};
}

// After the array's latest change. If a queued launch has made that, it does not wait for any that came later.
cuda::Result<void> Residency::download_pieces(const ResidentArray& resident, std::span<const Bus::Piece> pieces) {
  LaunchQueue& queue = queues_[resident.changed_in];
  if (resident.changed_at <= queue.waited_for) return downloads_->download(pieces);
  const LaunchQueue::Mark* const mark = resident.last_queued_change.get();
  const bool is_marked = mark != nullptr && mark->serial == resident.changed_at;
  CRATON_TRY(is_marked ? downloads_->stream().wait_for(mark->event) : downloads_->follow(*queue.bus));
  CRATON_TRY(downloads_->download(pieces));
  return is_marked ? queue.note_reached(gpu_, resident.changed_at, {}) : cuda::Result<void>();
}

// Once the host has every result, the log is of no use.
void Residency::trim_log() {
  if (log_.is_full()) {
    kDetails.log(LogLevel::Debug, "the launch log is full, so every resident array is fetched");
    retry_on_bad_alloc([&] {
      while (!paused_.empty()) conclude(*paused_.back(), paused_.back()->wait());
    });
    for (const auto& [start, resident] : arrays_) download_or_recover(*resident, {resident->all_bytes(), {}});
  }
  if (dirty_arrays_ == 0 && !log_.is_empty()) log_.clear();
}

// After an error of any kind, nothing on the device is trusted.
void Residency::recover() {
  const DeviceContext::Scope scope(gpu_);
  retry_on_bad_alloc([&] {
    abandon_launches();
    if (dirty_arrays_ == 0) return;
    const timeline::Span span("replay on the CPU", "");
    kDetails.log(LogLevel::Debug, "the CPU repeats the launches whose results were on the device");
    log_.replay();
    dirty_arrays_ = 0;
  });
  log_.clear();
  for (const auto& [start, resident] : arrays_) {
    resident->loosen_all(Guard::Open);
    if (scope) give_back_memory_of(*resident);
  }
}

}  // namespace craton::offload
