#include "offload-cache/gpu/resident/residency.hpp"

#include <algorithm>
#include <cstring>

#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "support/assert.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using Guard = ResidentArray::Guard;

// A written chunk may make three, of the 65,530 that a process has.
constexpr size_t kMostMappings = 12'000;
constexpr size_t kMappingsIfOnlyRead = 2;

// With more, it is quicker to fetch the rows and send them to their new places.
constexpr int64_t kMostMisplacedRows = 32;

constexpr size_t kUsualResidents = 8;  // Of one launch.

constexpr std::string_view kSubject = "resident arrays";

std::atomic<size_t> all_mappings = 0;
thread_local size_t own_queue = 0;

Extent all_of(const ResidentArray& resident) { return {0, std::ssize(resident.pages.all())}; }

// The resident has nothing dirty, and the log has released it.
void loosen_all(ResidentArray& resident, Guard guard) {
  for (size_t chunk = 0; chunk < resident.chunks.size(); ++chunk) {
    if (!resident.loosen(chunk, guard)) return void(resident.open_all());
  }
}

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
  bring_back(resident, {all_of(resident), {}});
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
  bring_back(resident, {{}, all_of(resident)});
  if (!frees_memory) return;
  if (const DeviceContext::Scope scope{gpu_}) free_memory_of(resident);
}

void Residency::open(ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  if (bring_back(resident, {{}, all_of(resident)})) resident.note_all_open();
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
    download_or_recover(resident, {all_of(resident), {}});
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
    for (const auto& [start, resident] : arrays_) download_or_recover(*resident, {all_of(*resident), {}});
  }
  if (dirty_arrays_ == 0 && !log_.is_empty()) log_.clear();
}

bool Residency::is_in_use(const ResidentArray& resident) const {
  return !std::ranges::equal(resident.used_at, queues_, std::less_equal(), {}, &LaunchQueue::waited_for);
}

cuda::Result<void> Residency::follow(size_t follower, size_t leader, uint64_t serial) {
  uint64_t& followed = queues_[follower].followed[leader];
  if (follower == leader || serial <= std::max(followed, queues_[leader].waited_for)) return {};
  CRATON_TRY(queues_[follower].bus->follow(*queues_[leader].bus));
  followed = last_queued();
  return {};
}

// For the current transaction. Whatever changes the memory follows all that use it, and all else follows the latest
// change.
cuda::Result<void> Residency::order_use(ResidentArray& resident, size_t queue, bool changes) {
  CRATON_TRY(follow(queue, resident.changed_in, resident.changed_at));
  for (size_t other = 0; changes && other < kLaunchQueues; ++other) {
    if (resident.used_at[other] != 0) CRATON_TRY(follow(queue, other, resident.used_at[other]));
  }
  resident.is_busy = is_in_use(resident);
  resident.used_at[queue] = serial_;
  if (changes) {
    resident.changed_at = serial_;
    resident.changed_in = queue;
  }
  return {};
}

cuda::Result<void> Residency::wait(LaunchQueue& queue) {
  return queue.bus ? queue.note_reached(gpu_, last_queued(), queue.bus->stream().synchronize()) : cuda::Result<void>();
}

// The caller holds the mutex once, and is in no transaction.
cuda::Result<void> Residency::wait_unlocked(LaunchQueue& queue) {
  const uint64_t serial = serial_;
  cuda::Result<void> waited;
  mutex_.unlock();
  retry_on_bad_alloc([&] { waited = queue.bus->stream().synchronize(); });
  mutex_.lock();
  return queue.note_reached(gpu_, serial, std::move(waited));
}

void Residency::drain(LaunchQueue& queue, bool unlocks) {
  if (!queue.is_busy()) return;
  const DeviceContext::Scope scope(gpu_);
  if (!scope) return;
  retry_on_bad_alloc([&] {
    const cuda::Result<void> waited = unlocks ? wait_unlocked(queue) : wait(queue);
    if (!waited) gpu_.note_failure(kSubject, waited.error().message);
  });
}

void Residency::drain() {
  const std::scoped_lock lock(mutex_);
  for (LaunchQueue& queue : queues_) drain(queue);
}

void Residency::choose_queue(size_t queue) { own_queue = queue; }

void Residency::drain_own_queue() {
  const std::scoped_lock lock(mutex_);
  drain(queues_[own_queue], true);
}

void Residency::free_memory_of(ResidentArray& resident) {
  for (size_t queue = 0; queue < kLaunchQueues; ++queue) {
    if (resident.used_at[queue] > queues_[queue].waited_for) drain(queues_[queue]);
  }
  give_back_memory_of(resident);
}

void Residency::give_back_memory_of(ResidentArray& resident) {
  gpu_.memory().give_back(std::move(resident.memory));
  gpu_.memory().give_back(std::exchange(resident.transposed, {}).memory);
}

void Residency::conclude(Transaction& paused, const cuda::Result<void>& waited) {
  std::erase(paused_, &paused);
  (*std::exchange(paused.conclusion_, nullptr))(waited);
  if (std::exchange(paused.is_writing_, false)) recover();
}

// Waits for the paused transactions that use the array. Until they conclude, their writes may yet be undone, and
// neither the chunks nor the log know of them.
void Residency::conclude_users_of(const ResidentArray& resident, bool readers_too) {
  const auto is_user = [&](const Transaction* transaction) {
    return std::ranges::any_of(transaction->uses_, [&](Transaction::Use use) {
      return use.resident == &resident && (use.writes || readers_too);
    });
  };
  for (auto user = paused_.end(); (user = std::ranges::find_if(paused_, is_user)) != paused_.end();) {
    conclude(**user, (*user)->wait());
  }
}

void Residency::abandon_launches() {
  const DeviceContext::Scope scope(gpu_);
  if (scope && uploads_) (void)uploads_->stream().synchronize();
  if (scope && downloads_) (void)downloads_->stream().synchronize();
  for (LaunchQueue& queue : queues_) {
    if (scope) (void)wait(queue);
  }
  const cuda::Result<void> refusal = cuda::DriverError{Transaction::kRefused, "another launch has failed"};
  for (Transaction* const paused : std::exchange(paused_, {})) {
    paused->is_writing_ = false;
    (*std::exchange(paused->conclusion_, nullptr))(refusal);
  }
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
    loosen_all(*resident, Guard::Open);
    if (scope) give_back_memory_of(*resident);
  }
}

void Residency::evict(ResidentArray& resident) {
  kDetails.log(LogLevel::Debug, "an array of {} bytes is evicted", resident.pages.all().size());
  bring_back(resident, {{}, all_of(resident)});
  Accounts::of(resident.array).forget_opportunities();
  free_memory_of(resident);
}

cuda::Result<cuda::DeviceBuffer> Residency::take_memory(size_t bytes) {
  cuda::Result<cuda::DeviceBuffer> memory = gpu_.memory().take(bytes);
  if (memory || !memory.error().out_of_memory()) return memory;
  const std::scoped_lock lock(mutex_);
  if (arrays_.empty()) return memory;
  reap();
  drain();
  while (!(memory = gpu_.memory().take(bytes)) && memory.error().out_of_memory()) {
    ResidentArray* oldest = nullptr;
    for (const auto& [start, resident] : arrays_) {
      if (resident->memory.size() == 0 || (is_in_transaction_ && resident->last_launch == serial_)) continue;
      if (oldest == nullptr || resident->last_launch < oldest->last_launch) oldest = resident.get();
    }
    if (oldest == nullptr) break;
    evict(*oldest);
  }
  return memory;
}

// The collector calls this, so it must not wait. If it runs out of memory the array stays mapped.
void Residency::note_dead(ResidentArray& resident) try {
  std::unique_lock lock(dead_mutex_);
  dead_.push_back(&resident);
  const bool is_first = dead_.size() == 1;
  lock.unlock();
  if (!is_first) return;
  reaper_.post([this] {
    const std::scoped_lock lock(mutex_);
    reap();
  });
} catch (const std::bad_alloc&) {
  return;
}

// Likewise. The pages are then discarded with the next that are unused, or when the slab dies.
void Residency::note_unused(ResidentArray& resident, std::vector<std::span<std::byte>> pages) try {
  std::unique_lock lock(dead_mutex_);
  unused_pages_[&resident] = std::move(pages);
  lock.unlock();
  reaper_.post([this] { discard_unused_pages(); });
} catch (const std::bad_alloc&) {
  return;
}

// The slab is pinned for good, so once it is open nothing protects it again, and the log needs nothing of its pages.
void Residency::discard_unused_pages() {
  const std::scoped_lock lock(mutex_);
  std::unique_lock listing(dead_mutex_);
  const auto unused = std::exchange(unused_pages_, {});
  listing.unlock();
  for (const auto& [resident, pages] : unused) {
    kDetails.log(LogLevel::Debug, "a resident slab of {} bytes is broken up", resident->pages.all().size());
    if (!bring_back(*resident, {{}, all_of(*resident)})) continue;
    std::ranges::for_each(pages, vm::discard_pages);
    if (const DeviceContext::Scope scope{gpu_}) free_memory_of(*resident);
  }
}

void Residency::reap() {
  std::unique_lock lock(dead_mutex_);
  const std::vector<ResidentArray*> dead = std::exchange(dead_, {});
  for (ResidentArray* const resident : dead) unused_pages_.erase(resident);
  lock.unlock();
  if (dead.empty()) return;
  const DeviceContext::Scope scope(gpu_);
  if (!scope) return;
  for (ResidentArray* const resident : dead) {
    kDetails.log(LogLevel::Debug, "a resident array of {} bytes has died", resident->pages.all().size());
    free_memory_of(*resident);
    if (resident->is_dirty()) --dirty_arrays_;
    all_mappings -= resident->mappings;
    log_.dispose_of(std::move(arrays_.extract(resident->pages.all().data()).mapped()));
  }
  trim_log();
}

bool Residency::start(size_t queue) {
  for (std::optional<Bus>* const bus : {&uploads_, &downloads_, &queues_[0].bus, &queues_[queue].bus}) {
    if (bus->has_value()) continue;
    const size_t slot = bus == &uploads_ || bus == &downloads_ ? Bus::kSmallestSlot : LaunchQueue::kBytesOfHalfRing;
    cuda::Result<Bus> made = Bus::create(gpu_.device(), gpu_.copiers(), slot);
    if (!made) {
      gpu_.note_failure(kSubject, made.error().message);
      return false;
    }
    *bus = *std::move(made);
  }
  has_fault_server_ = has_fault_server_ || add_fault_server([this](PageFault& fault) { return serve(fault); }, mutex_);
  return has_fault_server_;
}

// Null if another device has come first.
ResidentArray* Residency::resident_of(vm::PagedArray& array) {
  if (ResidentArray* const known = ResidentArray::of(&array)) return &known->residency() == this ? known : nullptr;
  auto made = std::make_unique<ResidentArray>(*this, array);
  return array.try_set_owner(made.get()) ? (arrays_[array.pages().data()] = std::move(made)).get() : nullptr;
}

Residency::Transaction::Transaction(Residency& residency) : residency_(residency), queue_(own_queue) {
  CRATON_ASSERT(!residency.mutex_.is_held_by_caller(), "a transaction must be able to release the mutex as it waits");
  residency.mutex_.lock();
  residency.reap();
  residency.queues_[queue_].latest = ++residency.serial_;
  residency.is_in_transaction_ = true;
}

Residency::Transaction::~Transaction() {
  Residency& all = residency_;
  all.is_in_transaction_ = false;
  std::erase(all.paused_, this);  // Only if std::bad_alloc has cut its wait short.
  if (is_writing_) all.recover();
  if (queue().is_full(all.gpu_.device().info().memory_bytes)) all.drain(queue());
  all.trim_log();
  all.mutex_.unlock();
}

// The device has one order of a slab's rows, and one transposed copy. After an error it has lost the earlier uses.
bool Residency::Transaction::suits_other_uses(const ResidentArray& resident, const analyzer::Buffer& buffer) const {
  const SlabTable* const table = Column::slab_table_of(buffer.reference);
  return std::ranges::all_of(uses_, [&](const Use& use) {
    if (use.resident != &resident) return true;
    const int64_t most_misplaced = use.table != nullptr ? 0 : kMostMisplacedRows;
    if (resident.memory.size() == 0 || resident.misplaced_rows(buffer) > most_misplaced) return false;
    return table == nullptr || use.table == nullptr || !table->is_transposed || !use.table->is_transposed ||
           (table->first_row == use.table->first_row && table->positions == use.table->positions);
  });
}

bool Residency::Transaction::take_memory_for(ResidentArray& resident, const analyzer::Buffer& buffer) {
  const auto take = [&](cuda::DeviceBuffer& memory) {
    if (memory.size() != 0) return true;
    cuda::Result<cuda::DeviceBuffer> taken = residency_.take_memory(resident.bytes_on_device());
    if (taken) {
      memory = *std::move(taken);
    } else if (!taken.error().out_of_memory()) {
      residency_.gpu_.note_failure(kSubject, taken.error().message);
    }
    return memory.size() != 0;
  };
  // Making room for the second may meet an error, which drops the first.
  return take(resident.memory) && (!resident.view_of(buffer).transposed || take(resident.transposed.memory)) &&
         resident.memory.size() != 0;
}

cuda::Result<void> Residency::Transaction::arrange_rows(ResidentArray& resident, const analyzer::Buffer& table) {
  const int64_t misplaced = resident.misplaced_rows(table);
  if (misplaced == 0) return {};
  resident.order.reserve();
  residency_.log_.reserve_edits(misplaced);
  const SlabTable& rows = *Column::slab_table_of(table.reference);
  const bool has_contents = resident.has_any();
  resident.is_busy |= has_contents;
  for (int64_t position = 0; position < rows.positions; ++position) {
    const int64_t from = resident.place_of_member(table, position);
    const int64_t to = rows.first_row + position;
    if (from == to) continue;
    if (has_contents) CRATON_TRY(resident.exchange_rows(from, to, bus().stream()));
    resident.order.exchange(from, to);
    residency_.log_.add_exchange(resident, from, to);
  }
  return {};
}

cuda::Result<void> Residency::Transaction::transpose(ResidentArray& resident, const analyzer::Buffer& table) {
  const auto [offset, matrix] = resident.view_of(table);
  if (!matrix || matrix->columns.empty() || !resident.lacks_transposed(table)) return {};
  ResidentArray::Transposed& copy = resident.transposed;
  CRATON_TRY(residency_.transposer_.enqueue(residency_.gpu_.device(), bus().stream(), *matrix,
                                            resident.memory.address() + offset, copy.memory.address()));
  const SlabTable& rows = *Column::slab_table_of(table.reference);
  copy.first_row = rows.first_row;
  copy.positions = rows.positions;
  copy.columns = matrix->columns;
  copy.made_at = residency_.serial_;
  return {};
}

ResidentArray* Residency::Transaction::admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  Residency& all = residency_;
  ResidentArray* const found = all.start(queue_) ? all.resident_of(candidate) : nullptr;
  if (found == nullptr) return nullptr;
  ResidentArray& resident = *found;
  const Reach reach(buffer);
  const bool writes = !reach.written.empty();
  const int64_t misplaced = resident.misplaced_rows(buffer);
  const auto changes = [&] {
    return writes || misplaced > 0 || resident.lacks_any_of(reach) || resident.lacks_transposed(buffer);
  };
  all.conclude_users_of(resident, changes());
  const size_t mappings = std::max(resident.mappings, writes ? resident.chunks.size() : kMappingsIfOnlyRead);
  bool is_possible = all_mappings - resident.mappings + mappings <= kMostMappings && suits_other_uses(resident, buffer);
  if (is_possible) all_mappings += mappings - std::exchange(resident.mappings, mappings);
  if (is_possible && misplaced > kMostMisplacedRows) is_possible = all.bring_back(resident, {{}, all_of(resident)});
  resident.last_launch = all.serial_;
  if (!is_possible || !take_memory_for(resident, buffer) || !resident.protect(reach)) {
    if (!candidate.is_pinned()) resident.leave_to_host();
    return nullptr;
  }
  if (const cuda::Result<void> ordered = all.order_use(resident, queue_, changes()); !ordered) {
    all.gpu_.note_failure(kSubject, ordered.error().message);
    return nullptr;
  }
  if (misplaced > 0 && !all.holds_or_recover(arrange_rows(resident, buffer))) return nullptr;
  uses_.reserve(kUsualResidents);
  uses_.push_back({&resident, writes, Column::slab_table_of(buffer.reference)});
  return &resident;
}

void Residency::Transaction::wait_then(const Conclusion& conclusion) {
  Residency& all = residency_;
  all.paused_.push_back(this);
  conclusion_ = &conclusion;
  all.is_in_transaction_ = false;
  const cuda::Result<void> waited = all.wait_unlocked(all.queues_[queue_]);
  if (conclusion_ != nullptr) all.conclude(*this, waited);
}

cuda::Result<void> Residency::Transaction::upload(std::span<const LoggedLaunch::Operand> operands,
                                                  const analyzer::Binding& binding, NestStats& stats) {
  Bus& uploads = *residency_.uploads_;
  std::optional<timeline::Span> span;
  int64_t bytes = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    ResidentArray* const resident = operands[i].resident;
    if (resident == nullptr || !resident->lacks_any_of(Reach(binding.buffers[i]))) continue;
    if (!span) span.emplace("upload for", stats.name());
    if (resident->is_busy) CRATON_TRY(uploads.follow(bus()));
    const bool is_only_use = std::ranges::count(uses_, resident, &Use::resident) == 1;
    CRATON_TRY(resident->upload(binding.buffers[i], is_only_use, uploads, bytes));
  }
  if (span && bytes > 0) {
    span->add_bytes(bytes);
    residency_.gpu_.count_upload(stats, bytes);
    CRATON_TRY(bus().follow(uploads));
  }
  for (size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].resident != nullptr) CRATON_TRY(transpose(*operands[i].resident, binding.buffers[i]));
  }
  return {};
}

cuda::Result<void> Residency::Transaction::commit(LoggedLaunch launch, NestStats& stats) {
  CRATON_ASSERT(is_writing_, "a launch that has been undone or abandoned cannot commit");
  const LoggedLaunch* made = &launch;
  if (std::ranges::any_of(uses_, &Use::writes)) {
    if (!residency_.log_.add(launch)) {
      for (const Use use : uses_) use.resident->leave_to_host();
      return cuda::DriverError{kRefused, "there is no memory for the log of launches"};
    }
    made = &residency_.log_.latest();
  }
  is_writing_ = false;
  for (size_t i = 0; i < made->operands.size(); ++i) {
    ResidentArray* const resident = made->operands[i].resident;
    if (resident == nullptr) continue;
    const Reach reach(made->binding.buffers[i]);
    if (!reach.written.empty()) {
      resident->last_writer = &stats;
      if (4 * std::exchange(resident->fetched_bytes, 0) >= reach.written.size()) ++residency_.round_trips_;
      if (!resident->is_dirty()) ++residency_.dirty_arrays_;
    }
    resident->commit(reach);
  }
  return {};
}

void Residency::Transaction::checkpoint(ResidentArray& resident, std::span<const std::byte> contents) {
  is_writing_ = false;
  if (resident.is_dirty()) --residency_.dirty_arrays_;
  for (size_t chunk = 0; chunk < resident.chunks.size(); ++chunk) residency_.log_.release(resident, chunk, true);
  // Every chunk is hidden, so they are contiguous.
  copy_bytes(residency_.gpu_.copiers(), resident.pages.find(0), contents.data(), contents.size());
  for (ResidentArray::Chunk& chunk : resident.chunks) chunk = {.valid = chunk.valid, .dirty = {}};
  loosen_all(resident, Guard::ReadOnly);
}

cuda::Result<void> Residency::Transaction::leave_running(std::vector<cuda::DeviceBuffer>& memory,
                                                         std::optional<KernelTimer> timer) {
  const std::shared_ptr<LaunchQueue::Mark> end =
      CRATON_TRY_VALUE(queue().leave_running(residency_.gpu_.device(), memory, std::move(timer)));
  for (const Use use : uses_) {
    if (use.resident->changed_at == end->serial) use.resident->last_queued_change = end;
  }
  return {};
}

}  // namespace craton::offload
