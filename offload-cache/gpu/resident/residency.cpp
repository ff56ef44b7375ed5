#include "offload-cache/gpu/resident/residency.hpp"

#include <algorithm>

#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/gpu/gpu.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using Guard = Mirror::Guard;

// A written chunk may make three, of the 65,530 that a process has.
constexpr size_t kMostMappings = 12'000;
constexpr size_t kMappingsIfOnlyRead = 2;

// What launches that nobody has waited for may hold.
constexpr size_t kMostLoans = 512;
constexpr size_t kQueuedShareOfDevice = 16;

constexpr std::string_view kSubject = "resident arrays";

std::atomic<size_t> all_mappings = 0;
thread_local size_t own_queue = 0;

Extent all_of(const Mirror& mirror) { return {0, std::ssize(mirror.pages.all())}; }

// The mirror has nothing dirty, and the log has released it.
void loosen_all(Mirror& mirror, Guard guard) {
  for (size_t chunk = 0; chunk < mirror.chunks.size(); ++chunk) {
    if (!mirror.loosen(chunk, guard)) return mirror.open_all();
  }
}

Mirror* known_mirror_of(const vm::PagedArray* array) {
  return array != nullptr ? static_cast<Mirror*>(array->keeper()) : nullptr;
}

vm::PagedArray* paged_array_of(const analyzer::Buffer& buffer) {
  return vm::PagedArray::of(reinterpret_cast<vm::Array*>(buffer.reference));
}

}  // namespace

vm::PagedArray* Residency::candidate(const analyzer::Buffer& buffer) const {
  const size_t bytes = static_cast<size_t>(buffer.length) * classfile::size_of(buffer.element);
  if (smallest_array_ == 0 || buffer.fold || hull(buffer.read, buffer.written).empty()) return nullptr;
  vm::PagedArray* const array = paged_array_of(buffer);
  if (array == nullptr || array->is_pinned() || (bytes < smallest_array_ && !array->is_for_device)) return nullptr;
  Mirror* const mirror = known_mirror_of(array);
  return mirror != nullptr && (&mirror->residency() != this || mirror->is_left_to_host()) ? nullptr : array;
}

Stake Residency::appraise(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  if (const Mirror* const mirror = known_mirror_of(&candidate)) {
    const std::scoped_lock lock(mirror->residency().turnstile_);
    return mirror->appraise(buffer);
  }
  const Reach reach(buffer);
  return {static_cast<double>(reach.read.size() + reach.written.size())};
}

void Residency::fetch(const analyzer::Buffer& buffer) {
  Mirror* const mirror = known_mirror_of(paged_array_of(buffer));
  if (mirror == nullptr) return;
  const std::scoped_lock lock(mirror->residency().turnstile_);
  mirror->residency().bring_back(*mirror, Reach(buffer));
}

void Residency::fetch_all(Mirror& mirror) {
  const std::scoped_lock lock(turnstile_);
  bring_back(mirror, {all_of(mirror), {}});
}

bool Residency::has_any_of(const Mirror& mirror) {
  const std::scoped_lock lock(turnstile_);
  return std::ranges::any_of(mirror.chunks, [](const Mirror::Chunk& chunk) { return !chunk.valid.empty(); });
}

void Residency::discard(Mirror& mirror, bool frees_memory) {
  const std::scoped_lock lock(turnstile_);
  conclude_users_of(mirror, true);
  if (mirror.is_dirty()) --dirty_mirrors_;
  for (Mirror::Chunk& chunk : mirror.chunks) chunk.dirty = {};
  bring_back(mirror, {{}, all_of(mirror)});
  if (!frees_memory) return;
  if (const Gpu::Visit visit{gpu_}) free_memory_of(mirror);
}

void Residency::open(Mirror& mirror) {
  const std::scoped_lock lock(turnstile_);
  bring_back(mirror, {{}, all_of(mirror)});
  mirror.note_all_open();
}

bool Residency::serve(const PageFault& fault) {
  const std::scoped_lock lock(turnstile_);
  const auto after = mirrors_.upper_bound(fault.address);
  if (after == mirrors_.begin()) return false;
  Mirror& mirror = *std::prev(after)->second;
  if (fault.address >= mirror.pages.all().data() + mirror.pages.all().size()) return false;
  bring_back(mirror, mirror.reach_of(fault));
  return true;
}

// Lets the host read and write as far as `reach` says.
void Residency::bring_back(Mirror& mirror, const Reach& reach) {
  download_or_recover(mirror, reach);
  bool holds = true;
  mirror.for_each_chunk(reach, [&](size_t chunk, Extent /*read*/, Extent written) {
    if (!written.empty()) log_.release(mirror, chunk, false);
    holds = holds && mirror.loosen(chunk, written.empty() ? Guard::ReadOnly : Guard::Open);
  });
  if (!holds) {
    download_or_recover(mirror, {all_of(mirror), {}});
    for (size_t chunk = 0; chunk < mirror.chunks.size(); ++chunk) log_.release(mirror, chunk, false);
    mirror.open_all();
  }
  trim_log();
}

void Residency::download_or_recover(Mirror& mirror, const Reach& reach) {
  retry_on_bad_alloc([&] {
    conclude_users_of(mirror, true);
    if (const cuda::Result<void> fetched = download(mirror, reach); !fetched) {
      gpu_.note_failure(kSubject, fetched.error().message);
      recover();
    }
  });
}

cuda::Result<void> Residency::download(Mirror& mirror, const Reach& reach) {
  std::vector<size_t> chunks;
  mirror.for_each_chunk(reach, [&](size_t chunk, Extent /*read*/, Extent /*written*/) {
    if (!mirror.chunks[chunk].dirty.empty()) chunks.push_back(chunk);
  });
  if (chunks.empty()) return {};
  const Gpu::Visit visit(gpu_);
  if (!visit) return cuda::DriverError::from_call("cuMemcpyDtoHAsync", cuda::kDeinitialized);

  timeline::Span span("fetch for the host from", mirror.last_writer->name());
  std::vector<Bus::Piece> pieces;
  int64_t bytes = 0;
  for (const size_t chunk : chunks) {
    const Extent dirty = mirror.chunks[chunk].dirty;
    log_.release(mirror, chunk, dirty.contains(mirror.pages.bytes_of(chunk)));
    const cuda::DevicePtr from = mirror.memory.address() + dirty.begin;
    if (pieces.empty() || pieces.back().device + pieces.back().bytes != from) {
      pieces.push_back({from, mirror.pages.find(dirty.begin), 0});
    }
    pieces.back().bytes += dirty.size();
    bytes += dirty.size();
  }
  CRATON_TRY(follow(0, mirror.changed_in, mirror.changed_at));
  CRATON_TRY(queues_[0].bus->download(pieces));
  span.add_bytes(bytes);
  gpu_.count_download(*mirror.last_writer, bytes);
  for (const size_t chunk : chunks) {
    mirror.chunks[chunk].dirty = {};
    mirror.chunks[chunk].pledge = -1;
  }
  if (!mirror.is_dirty()) --dirty_mirrors_;
  return {};
}

// Once the host has every result, the log is of no use.
void Residency::trim_log() {
  if (log_.is_full()) {
    kDetails.log(LogLevel::Debug, "the launch log is full, so every resident array is fetched");
    retry_on_bad_alloc([&] {
      while (!paused_.empty()) conclude(*paused_.back(), paused_.back()->wait());
    });
    for (const auto& [start, mirror] : mirrors_) download_or_recover(*mirror, {all_of(*mirror), {}});
  }
  if (dirty_mirrors_ == 0 && !log_.is_empty()) log_.clear();
}

bool Residency::is_in_use(const Mirror& mirror) const {
  return !std::ranges::equal(mirror.used_at, queues_, std::less_equal(), {}, &LaunchQueue::waited_for);
}

cuda::Result<void> Residency::follow(size_t follower, size_t leader, uint64_t turn) {
  uint64_t& followed = queues_[follower].followed[leader];
  if (follower == leader || turn <= std::max(followed, queues_[leader].waited_for)) return {};
  CRATON_TRY(queues_[follower].bus->follow(*queues_[leader].bus));
  followed = last_queued();
  return {};
}

// For the current turn. Whatever changes the memory follows all that use it, and all else follows the latest change.
cuda::Result<void> Residency::order_use(Mirror& mirror, size_t queue, bool changes) {
  CRATON_TRY(follow(queue, mirror.changed_in, mirror.changed_at));
  for (size_t other = 0; changes && other < kLaunchQueues; ++other) {
    CRATON_TRY(follow(queue, other, mirror.used_at[other]));
  }
  mirror.is_busy = is_in_use(mirror);
  mirror.used_at[queue] = launch_;
  if (changes) {
    mirror.changed_at = launch_;
    mirror.changed_in = queue;
  }
  return {};
}

// A wait that has failed leaves the stream idle too.
cuda::Result<void> Residency::note_reached(LaunchQueue& queue, uint64_t turn, cuda::Result<void> waited) {
  queue.waited_for = std::max(queue.waited_for, turn);
  for (; !queue.loans.empty() && queue.loans.front().turn <= turn; queue.loans.pop_front()) {
    LaunchQueue::Loan& loan = queue.loans.front();
    for (cuda::DeviceBuffer& memory : loan.memory) {
      queue.lent_bytes -= memory.size();
      gpu_.memory().give_back(std::move(memory));
    }
    if (waited && loan.timer) waited = loan.timer->report();
  }
  return waited;
}

cuda::Result<void> Residency::wait(LaunchQueue& queue) {
  return queue.bus ? note_reached(queue, last_queued(), queue.bus->stream().synchronize()) : cuda::Result<void>();
}

// The caller holds the turnstile once, and is in no turn.
cuda::Result<void> Residency::wait_unlocked(LaunchQueue& queue) {
  const uint64_t turn = launch_;
  cuda::Result<void> waited;
  turnstile_.unlock();
  retry_on_bad_alloc([&] { waited = queue.bus->stream().synchronize(); });
  turnstile_.lock();
  return note_reached(queue, turn, std::move(waited));
}

void Residency::drain(LaunchQueue& queue) {
  if (!queue.is_busy()) return;
  const Gpu::Visit visit(gpu_);
  if (!visit) return;
  retry_on_bad_alloc([&] {
    if (const cuda::Result<void> waited = wait(queue); !waited) gpu_.note_failure(kSubject, waited.error().message);
  });
}

void Residency::drain() {
  const std::scoped_lock lock(turnstile_);
  for (LaunchQueue& queue : queues_) drain(queue);
}

void Residency::choose_queue(size_t queue) { own_queue = queue; }

void Residency::drain_own_queue() {
  const std::scoped_lock lock(turnstile_);
  LaunchQueue& queue = queues_[own_queue];
  if (!queue.is_busy()) return;
  const Gpu::Visit visit(gpu_);
  if (!visit) return;
  if (const cuda::Result<void> waited = wait_unlocked(queue); !waited) {
    gpu_.note_failure(kSubject, waited.error().message);
  }
}

void Residency::free_memory_of(Mirror& mirror) {
  for (size_t queue = 0; queue < kLaunchQueues; ++queue) {
    if (mirror.used_at[queue] > queues_[queue].waited_for) drain(queues_[queue]);
  }
  gpu_.memory().give_back(std::move(mirror.memory));
}

void Residency::conclude(Turn& paused, const cuda::Result<void>& waited) {
  std::erase(paused_, &paused);
  (*std::exchange(paused.conclusion_, nullptr))(waited);
  if (std::exchange(paused.is_writing_, false)) recover();
}

// Until then their writes may yet be undone, and neither the chunks nor the log know of them.
void Residency::conclude_users_of(const Mirror& mirror, bool readers_too) {
  const auto is_user = [&](const Turn* turn) {
    return std::ranges::any_of(turn->uses_,
                               [&](Turn::Use use) { return use.mirror == &mirror && (use.writes || readers_too); });
  };
  for (auto user = paused_.end(); (user = std::ranges::find_if(paused_, is_user)) != paused_.end();) {
    conclude(**user, (*user)->wait());
  }
}

void Residency::abandon_launches() {
  const Gpu::Visit visit(gpu_);
  if (visit && uploads_) (void)uploads_->stream().synchronize();
  for (LaunchQueue& queue : queues_) {
    if (visit) (void)wait(queue);
  }
  const cuda::Result<void> refusal = cuda::DriverError{Turn::kRefused, "another launch has failed"};
  for (Turn* const paused : std::exchange(paused_, {})) {
    paused->is_writing_ = false;
    (*std::exchange(paused->conclusion_, nullptr))(refusal);
  }
}

// After an error of any kind, nothing on the device is trusted.
void Residency::recover() {
  const Gpu::Visit visit(gpu_);
  retry_on_bad_alloc([&] {
    abandon_launches();
    if (dirty_mirrors_ == 0) return;
    const timeline::Span span("replay on the CPU", "");
    kDetails.log(LogLevel::Debug, "the CPU repeats the launches whose results were on the device");
    log_.replay();
    dirty_mirrors_ = 0;
  });
  log_.clear();
  for (const auto& [start, mirror] : mirrors_) {
    loosen_all(*mirror, Guard::Open);
    if (visit) gpu_.memory().give_back(std::move(mirror->memory));
  }
}

void Residency::evict(Mirror& mirror) {
  kDetails.log(LogLevel::Debug, "an array of {} bytes is evicted", mirror.pages.all().size());
  bring_back(mirror, {{}, all_of(mirror)});
  mirror.array.regret = 0;
  free_memory_of(mirror);
}

cuda::Result<cuda::DeviceBuffer> Residency::take_memory(size_t bytes) {
  cuda::Result<cuda::DeviceBuffer> memory = gpu_.memory().take(bytes);
  if (memory || !memory.error().out_of_memory()) return memory;
  const std::scoped_lock lock(turnstile_);
  if (mirrors_.empty()) return memory;
  reap();
  drain();
  while (!(memory = gpu_.memory().take(bytes)) && memory.error().out_of_memory()) {
    Mirror* oldest = nullptr;
    for (const auto& [start, mirror] : mirrors_) {
      if (mirror->memory.size() == 0 || (is_in_turn_ && mirror->last_launch == launch_)) continue;
      if (oldest == nullptr || mirror->last_launch < oldest->last_launch) oldest = mirror.get();
    }
    if (oldest == nullptr) break;
    evict(*oldest);
  }
  return memory;
}

// It stays mapped, for ever or until the next launch, if there is no memory to note that it is dead.
void Residency::bury(Mirror& mirror) try {
  std::unique_lock lock(dead_mutex_);
  dead_.push_back(&mirror);
  const bool is_first = dead_.size() == 1;
  lock.unlock();
  if (!is_first) return;
  reaper_.post([this] {
    const std::scoped_lock turn(turnstile_);
    reap();
  });
} catch (const std::bad_alloc&) {
  return;
}

void Residency::reap() {
  std::unique_lock lock(dead_mutex_);
  const std::vector<Mirror*> dead = std::exchange(dead_, {});
  lock.unlock();
  if (dead.empty()) return;
  const Gpu::Visit visit(gpu_);
  if (!visit) return;
  for (Mirror* const mirror : dead) {
    kDetails.log(LogLevel::Debug, "a resident array of {} bytes has died", mirror->pages.all().size());
    free_memory_of(*mirror);
    if (mirror->is_dirty()) --dirty_mirrors_;
    all_mappings -= mirror->mappings;
    log_.dispose_of(std::move(mirrors_.extract(mirror->pages.all().data()).mapped()));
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
      has_fault_server_ || add_fault_server([this](const PageFault& fault) { return serve(fault); }, turnstile_);
  return has_fault_server_;
}

// Null if another device has come first.
Mirror* Residency::mirror_of(vm::PagedArray& array) {
  if (Mirror* const known = known_mirror_of(&array)) return &known->residency() == this ? known : nullptr;
  auto made = std::make_unique<Mirror>(*this, array);
  return array.entrust(made.get()) ? (mirrors_[array.pages().data()] = std::move(made)).get() : nullptr;
}

Residency::Turn::Turn(Residency& residency) : residency_(residency), queue_(own_queue) {
  residency.turnstile_.lock();
  residency.reap();
  residency.queues_[queue_].latest = ++residency.launch_;
  residency.is_in_turn_ = true;
}

Residency::Turn::~Turn() {
  Residency& all = residency_;
  all.is_in_turn_ = false;
  std::erase(all.paused_, this);  // Only if std::bad_alloc has cut its wait short.
  if (is_writing_) all.recover();
  LaunchQueue& queue = all.queues_[queue_];
  if (queue.loans.size() >= kMostLoans ||
      queue.lent_bytes > all.gpu_.device().info().memory_bytes / kQueuedShareOfDevice) {
    all.drain(queue);
  }
  all.trim_log();
  all.turnstile_.unlock();
}

Mirror* Residency::Turn::admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  Residency& all = residency_;
  Mirror* const found = all.start(queue_) ? all.mirror_of(candidate) : nullptr;
  if (found == nullptr) return nullptr;
  Mirror& mirror = *found;
  const Reach reach(buffer);
  const bool writes = !reach.written.empty();
  all.conclude_users_of(mirror, writes || mirror.lacks_any_of(reach));
  const size_t mappings = std::max(mirror.mappings, writes ? mirror.chunks.size() : kMappingsIfOnlyRead);
  const bool has_mappings = all_mappings - mirror.mappings + mappings <= kMostMappings;
  if (has_mappings) all_mappings += mappings - std::exchange(mirror.mappings, mappings);
  mirror.last_launch = all.launch_;
  if (has_mappings && mirror.memory.size() == 0) {
    cuda::Result<cuda::DeviceBuffer> memory = all.take_memory(mirror.pages.all().size());
    if (memory) {
      mirror.memory = *std::move(memory);
    } else if (!memory.error().out_of_memory()) {
      all.gpu_.note_failure(kSubject, memory.error().message);
    }
  }
  if (!has_mappings || mirror.memory.size() == 0 || !mirror.protect(reach)) {
    if (!candidate.is_pinned()) mirror.leave_to_host();
    return nullptr;
  }
  if (const cuda::Result<void> ordered = all.order_use(mirror, queue_, writes || mirror.lacks_any_of(reach));
      !ordered) {
    all.gpu_.note_failure(kSubject, ordered.error().message);
    return nullptr;
  }
  uses_.push_back({&mirror, writes});
  return &mirror;
}

void Residency::Turn::wait_then(const Conclusion& conclusion) {
  Residency& all = residency_;
  all.paused_.push_back(this);
  conclusion_ = &conclusion;
  all.is_in_turn_ = false;
  const cuda::Result<void> waited = all.wait_unlocked(all.queues_[queue_]);
  if (conclusion_ != nullptr) all.conclude(*this, waited);
}

cuda::Result<void> Residency::Turn::upload(std::span<const LoggedLaunch::Operand> operands,
                                           const analyzer::Binding& binding, Ledger& ledger) {
  Bus& uploads = *residency_.uploads_;
  std::optional<timeline::Span> span;
  int64_t bytes = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    Mirror* const mirror = operands[i].mirror;
    if (mirror == nullptr || !mirror->lacks_any_of(Reach(binding.buffers[i]))) continue;
    if (!span) span.emplace("upload for", ledger.name());
    if (mirror->is_busy) CRATON_TRY(uploads.follow(bus()));
    CRATON_TRY(mirror->upload(binding.buffers[i], uploads, bytes));
  }
  if (bytes == 0) return {};
  span->add_bytes(bytes);
  residency_.gpu_.count_upload(ledger, bytes);
  return bus().follow(uploads);
}

cuda::Result<void> Residency::Turn::commit(LoggedLaunch launch, Ledger& ledger) {
  const LoggedLaunch* made = &launch;
  if (std::ranges::any_of(uses_, &Use::writes)) {
    if (!residency_.log_.add(launch)) {
      for (const Use use : uses_) use.mirror->leave_to_host();
      return cuda::DriverError{kRefused, "there is no memory for the log of launches"};
    }
    made = &residency_.log_.latest();
  }
  is_writing_ = false;
  for (size_t i = 0; i < made->operands.size(); ++i) {
    Mirror* const mirror = made->operands[i].mirror;
    if (mirror == nullptr) continue;
    const Reach reach(made->binding.buffers[i]);
    if (!reach.written.empty()) {
      mirror->last_writer = &ledger;
      if (!mirror->is_dirty()) ++residency_.dirty_mirrors_;
    }
    mirror->commit(reach);
  }
  return {};
}

void Residency::Turn::checkpoint(Mirror& mirror, std::span<const std::byte> contents) {
  is_writing_ = false;
  if (mirror.is_dirty()) --residency_.dirty_mirrors_;
  for (size_t chunk = 0; chunk < mirror.chunks.size(); ++chunk) residency_.log_.release(mirror, chunk, true);
  // Every chunk is hidden, so they are contiguous.
  copy_bytes(residency_.gpu_.copiers(), mirror.pages.find(0), contents.data(), contents.size());
  for (Mirror::Chunk& chunk : mirror.chunks) chunk = {.valid = chunk.valid, .dirty = {}};
  loosen_all(mirror, Guard::ReadOnly);
}

void Residency::Turn::keep_until_done(std::vector<cuda::DeviceBuffer> memory, std::optional<KernelTimer> timer) {
  if (memory.empty() && !timer) return;
  LaunchQueue& queue = residency_.queues_[queue_];
  for (const cuda::DeviceBuffer& buffer : memory) queue.lent_bytes += buffer.size();
  queue.loans.push_back({residency_.launch_, std::move(memory), std::move(timer)});
}

}  // namespace craton::offload
