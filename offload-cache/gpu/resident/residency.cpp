#include "offload-cache/gpu/resident/residency.hpp"

#include <algorithm>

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

// What launches that nobody has waited for may hold.
constexpr size_t kMostInFlight = 512;
constexpr size_t kQueuedShareOfDevice = 16;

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

vm::PagedArray* paged_array_of(const analyzer::Buffer& buffer) {
  return vm::PagedArray::of(reinterpret_cast<vm::Array*>(buffer.reference));
}

}  // namespace

vm::PagedArray* Residency::candidate(const analyzer::Buffer& buffer) const {
  const size_t bytes = static_cast<size_t>(buffer.length) * classfile::size_of(buffer.element);
  if (smallest_array_ == 0 || buffer.fold || hull(buffer.read, buffer.written).empty()) return nullptr;
  vm::PagedArray* const array = paged_array_of(buffer);
  if (array == nullptr || array->is_pinned() || (bytes < smallest_array_ && !array->is_paged_on_request))
    return nullptr;
  ResidentArray* const resident = ResidentArray::of(array);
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
  ResidentArray* const resident = ResidentArray::of(paged_array_of(buffer));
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
  return std::ranges::any_of(resident.chunks, [](const ResidentArray::Chunk& chunk) { return !chunk.valid.empty(); });
}

void Residency::discard(ResidentArray& resident, bool frees_memory) {
  const std::scoped_lock lock(mutex_);
  conclude_users_of(resident, true);
  if (resident.is_dirty()) --dirty_arrays_;
  for (ResidentArray::Chunk& chunk : resident.chunks) chunk.dirty = {};
  bring_back(resident, {{}, all_of(resident)});
  if (!frees_memory) return;
  if (const DeviceContext::Scope scope{gpu_}) free_memory_of(resident);
}

void Residency::open(ResidentArray& resident) {
  const std::scoped_lock lock(mutex_);
  if (bring_back(resident, {{}, all_of(resident)})) resident.note_all_open();
}

bool Residency::serve(const PageFault& fault) {
  const std::scoped_lock lock(mutex_);
  const auto after = arrays_.upper_bound(fault.address);
  if (after == arrays_.begin()) return false;
  ResidentArray& resident = *std::prev(after)->second;
  if (fault.address >= resident.pages.all().data() + resident.pages.all().size()) return false;
  if (bring_back(resident, resident.reach_of(fault))) return true;
  // As for any page that the system cannot supply, the signal goes to the process.
  retry_on_bad_alloc([] { kDecisions.log(LogLevel::Warn, "the system refuses to unprotect a resident array"); });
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
    if (const cuda::Result<void> fetched = download(resident, reach); !fetched) {
      gpu_.note_failure(kSubject, fetched.error().message);
      recover();
    }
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
    const cuda::DevicePtr from = resident.memory.address() + dirty.begin;
    if (pieces.empty() || pieces.back().device + pieces.back().bytes != from) {
      pieces.push_back({from, resident.pages.find(dirty.begin), 0});
    }
    pieces.back().bytes += dirty.size();
    bytes += dirty.size();
  }
  CRATON_TRY(follow(0, resident.changed_in, resident.changed_at));
  CRATON_TRY(queues_[0].bus->download(pieces));
  span.add_bytes(bytes);
  gpu_.count_download(*resident.last_writer, bytes);
  for (const size_t chunk : chunks) {
    resident.chunks[chunk].dirty = {};
    resident.chunks[chunk].before_image = -1;
  }
  CRATON_ASSERT(dirty_arrays_ > 0, "an array with a dirty chunk has been counted");
  if (!resident.is_dirty()) --dirty_arrays_;
  return {};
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
    CRATON_TRY(follow(queue, other, resident.used_at[other]));
  }
  resident.is_busy = is_in_use(resident);
  resident.used_at[queue] = serial_;
  if (changes) {
    resident.changed_at = serial_;
    resident.changed_in = queue;
  }
  return {};
}

// Frees what the launches up to `serial` held. A wait that has failed leaves the stream idle too.
cuda::Result<void> Residency::note_reached(LaunchQueue& queue, uint64_t serial, cuda::Result<void> waited) {
  queue.waited_for = std::max(queue.waited_for, serial);
  for (; !queue.in_flight.empty() && queue.in_flight.front().serial <= serial; queue.in_flight.pop_front()) {
    LaunchQueue::InFlight& launch = queue.in_flight.front();
    for (cuda::DeviceBuffer& memory : launch.memory) {
      queue.in_flight_bytes -= memory.size();
      gpu_.memory().give_back(std::move(memory));
    }
    if (waited && launch.timer) waited = gpu_.report(*std::exchange(launch.timer, std::nullopt));
  }
  return waited;
}

cuda::Result<void> Residency::wait(LaunchQueue& queue) {
  return queue.bus ? note_reached(queue, last_queued(), queue.bus->stream().synchronize()) : cuda::Result<void>();
}

// The caller holds the mutex once, and is in no transaction.
cuda::Result<void> Residency::wait_unlocked(LaunchQueue& queue) {
  const uint64_t serial = serial_;
  cuda::Result<void> waited;
  mutex_.unlock();
  retry_on_bad_alloc([&] { waited = queue.bus->stream().synchronize(); });
  mutex_.lock();
  return note_reached(queue, serial, std::move(waited));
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
  gpu_.memory().give_back(std::move(resident.memory));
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
    if (scope) gpu_.memory().give_back(std::move(resident->memory));
  }
}

void Residency::evict(ResidentArray& resident) {
  kDetails.log(LogLevel::Debug, "an array of {} bytes is evicted", resident.pages.all().size());
  bring_back(resident, {{}, all_of(resident)});
  opportunity_cost_of(resident.array) = 0;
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

void Residency::reap() {
  std::unique_lock lock(dead_mutex_);
  const std::vector<ResidentArray*> dead = std::exchange(dead_, {});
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
  for (std::optional<Bus>* const bus : {&uploads_, &queues_[0].bus, &queues_[queue].bus}) {
    if (bus->has_value()) continue;
    cuda::Result<Bus> made = Bus::create(gpu_.device(), gpu_.copiers());
    if (!made) {
      gpu_.note_failure(kSubject, made.error().message);
      return false;
    }
    *bus = *std::move(made);
  }
  has_fault_server_ =
      has_fault_server_ || add_fault_server([this](const PageFault& fault) { return serve(fault); }, mutex_);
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
  LaunchQueue& queue = all.queues_[queue_];
  if (queue.in_flight.size() >= kMostInFlight ||
      queue.in_flight_bytes > all.gpu_.device().info().memory_bytes / kQueuedShareOfDevice) {
    all.drain(queue);
  }
  all.trim_log();
  all.mutex_.unlock();
}

ResidentArray* Residency::Transaction::admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  Residency& all = residency_;
  ResidentArray* const found = all.start(queue_) ? all.resident_of(candidate) : nullptr;
  if (found == nullptr) return nullptr;
  ResidentArray& resident = *found;
  const Reach reach(buffer);
  const bool writes = !reach.written.empty();
  all.conclude_users_of(resident, writes || resident.lacks_any_of(reach));
  const size_t mappings = std::max(resident.mappings, writes ? resident.chunks.size() : kMappingsIfOnlyRead);
  const bool has_mappings = all_mappings - resident.mappings + mappings <= kMostMappings;
  if (has_mappings) all_mappings += mappings - std::exchange(resident.mappings, mappings);
  resident.last_launch = all.serial_;
  if (has_mappings && resident.memory.size() == 0) {
    cuda::Result<cuda::DeviceBuffer> memory = all.take_memory(resident.pages.all().size());
    if (memory) {
      resident.memory = *std::move(memory);
    } else if (!memory.error().out_of_memory()) {
      all.gpu_.note_failure(kSubject, memory.error().message);
    }
  }
  if (!has_mappings || resident.memory.size() == 0 || !resident.protect(reach)) {
    if (!candidate.is_pinned()) resident.leave_to_host();
    return nullptr;
  }
  if (const cuda::Result<void> ordered = all.order_use(resident, queue_, writes || resident.lacks_any_of(reach));
      !ordered) {
    all.gpu_.note_failure(kSubject, ordered.error().message);
    return nullptr;
  }
  uses_.push_back({&resident, writes});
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
    CRATON_TRY(resident->upload(binding.buffers[i], uploads, bytes));
  }
  if (bytes == 0) return {};
  span->add_bytes(bytes);
  residency_.gpu_.count_upload(stats, bytes);
  return bus().follow(uploads);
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

void Residency::Transaction::keep_until_done(std::vector<cuda::DeviceBuffer> memory, std::optional<KernelTimer> timer) {
  if (memory.empty() && !timer) return;
  LaunchQueue& queue = residency_.queues_[queue_];
  for (const cuda::DeviceBuffer& buffer : memory) queue.in_flight_bytes += buffer.size();
  queue.in_flight.push_back({residency_.serial_, std::move(memory), std::move(timer)});
}

}  // namespace craton::offload
