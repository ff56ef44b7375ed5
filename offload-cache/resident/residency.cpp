#include "offload-cache/resident/residency.hpp"

#include <algorithm>

#include "offload-cache/gpu.hpp"
#include "offload-cache/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;
using Guard = Mirror::Guard;

// A written chunk may make three, of the 65,530 that a process has.
constexpr size_t kMostMappings = 12'000;
constexpr size_t kMappingsIfOnlyRead = 2;

// What launches that nobody has waited for may hold.
constexpr size_t kMostQueuedItems = 1024;
constexpr size_t kQueuedShareOfDevice = 16;

constexpr std::string_view kSubject = "resident arrays";

Extent all_of(const Mirror& mirror) { return {0, std::ssize(mirror.pages.all())}; }

Mirror* known_mirror_of(const vm::PagedArray* array) {
  return array != nullptr ? static_cast<Mirror*>(array->keeper()) : nullptr;
}

vm::PagedArray* paged_array_of(const analyzer::Buffer& buffer) {
  return vm::PagedArray::of(reinterpret_cast<vm::Array*>(buffer.reference));
}

}  // namespace

vm::PagedArray* Residency::candidate(const analyzer::Buffer& buffer) const {
  const size_t bytes = static_cast<size_t>(buffer.length) * classfile::size_of(buffer.element);
  if (smallest_array_ == 0 || bytes < smallest_array_) return nullptr;
  if (buffer.fold || hull(buffer.read, buffer.written).empty()) return nullptr;
  vm::PagedArray* const array = paged_array_of(buffer);
  Mirror* const mirror = known_mirror_of(array);
  return array == nullptr || array->is_pinned() || (mirror != nullptr && mirror->is_left_to_host()) ? nullptr : array;
}

Stake Residency::appraise(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  if (const Mirror* const mirror = known_mirror_of(&candidate)) {
    const std::scoped_lock lock(turnstile_);
    return mirror->appraise(buffer);
  }
  const Reach reach(buffer);
  return {static_cast<double>(reach.read.size() + reach.written.size())};
}

void Residency::fetch(const analyzer::Buffer& buffer) {
  Mirror* const mirror = known_mirror_of(paged_array_of(buffer));
  if (mirror == nullptr) return;
  const std::scoped_lock lock(turnstile_);
  bring_back(*mirror, Reach(buffer));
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
  const Extent bytes = mirror.read_ahead(fault);
  bring_back(mirror, fault.is_write ? Reach({}, bytes) : Reach(bytes, {}));
  return true;
}

// Lets the host read and write as far as `reach` says.
void Residency::bring_back(Mirror& mirror, const Reach& reach) {
  if (const cuda::Result<void> fetched = download(mirror, reach); !fetched) {
    gpu_.note_failure(kSubject, fetched.error().message);
    recover();
  }
  mirror.for_each_chunk(reach, [&](size_t chunk, Extent /*read*/, Extent written) {
    if (!written.empty()) log_.release(mirror, chunk, false);
    mirror.loosen(chunk, written.empty() ? Guard::ReadOnly : Guard::Open);
  });
  trim_log();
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
  CRATON_TRY(launches_->download(pieces));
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
    for (const auto& [start, mirror] : mirrors_) {
      const cuda::Result<void> fetched = download(*mirror, {all_of(*mirror), {}});
      if (fetched) continue;
      gpu_.note_failure(kSubject, fetched.error().message);
      return recover();
    }
  }
  if (dirty_mirrors_ == 0 && !log_.is_empty()) log_.clear();
}

cuda::Result<void> Residency::wait() {
  if (!launches_) return {};
  cuda::Result<void> waited = launches_->stream().synchronize();
  last_waited_for_ = is_in_turn_ ? launch_ - 1 : launch_;
  for (cuda::DeviceBuffer& memory : std::exchange(queued_memory_, {})) gpu_.memory().give_back(std::move(memory));
  queued_bytes_ = 0;
  for (KernelTimer& timer : std::exchange(queued_timers_, {})) {
    if (waited) waited = timer.report();
  }
  return waited;
}

void Residency::drain() {
  const std::scoped_lock lock(turnstile_);
  if (last_waited_for_ == launch_) return;
  const Gpu::Visit visit(gpu_);
  if (!visit) return;
  if (const cuda::Result<void> waited = wait(); !waited) gpu_.note_failure(kSubject, waited.error().message);
}

// After an error of any kind, nothing on the device is trusted.
void Residency::recover() {
  const Gpu::Visit visit(gpu_);
  if (visit && uploads_) (void)uploads_->stream().synchronize();
  if (visit) (void)wait();
  if (dirty_mirrors_ > 0) {
    const timeline::Span span("replay on the CPU", "");
    kDetails.log(LogLevel::Debug, "the CPU repeats the launches whose results were on the device");
    log_.replay();
  }
  log_.clear();
  dirty_mirrors_ = 0;
  for (const auto& [start, mirror] : mirrors_) {
    for (size_t chunk = 0; chunk < mirror->chunks.size(); ++chunk) mirror->loosen(chunk, Guard::Open);
    if (visit) gpu_.memory().give_back(std::move(mirror->memory));
  }
}

void Residency::evict(Mirror& mirror) {
  kDetails.log(LogLevel::Debug, "an array of {} bytes is evicted", mirror.pages.all().size());
  bring_back(mirror, {{}, all_of(mirror)});
  if (mirror.last_launch > last_waited_for_) drain();
  mirror.array.regret = 0;
  gpu_.memory().give_back(std::move(mirror.memory));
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

void Residency::bury(Mirror& mirror) {
  std::unique_lock lock(dead_mutex_);
  dead_.push_back(&mirror);
  const bool is_first = dead_.size() == 1;
  lock.unlock();
  if (!is_first) return;
  reaper_.post([this] {
    const std::scoped_lock turn(turnstile_);
    reap();
  });
}

void Residency::reap() {
  std::vector<Mirror*> dead;
  if (const std::scoped_lock lock(dead_mutex_); (dead = std::exchange(dead_, {})).empty()) return;
  const Gpu::Visit visit(gpu_);
  if (!visit) return;
  for (Mirror* const mirror : dead) {
    if (mirror->last_launch > last_waited_for_) drain();
    kDetails.log(LogLevel::Debug, "a resident array of {} bytes has died", mirror->pages.all().size());
    gpu_.memory().give_back(std::move(mirror->memory));
    if (mirror->is_dirty()) --dirty_mirrors_;
    mappings_ -= mirror->mappings;
    log_.dispose_of(std::move(mirrors_.extract(mirror->pages.all().data()).mapped()));
  }
  trim_log();
}

bool Residency::start() {
  for (std::optional<Bus>* const bus : {&uploads_, &launches_}) {
    if (bus->has_value()) continue;
    cuda::Result<Bus> made = Bus::create(gpu_.device(), gpu_.copiers());
    if (!made) {
      gpu_.note_failure(kSubject, made.error().message);
      return false;
    }
    *bus = *std::move(made);
  }
  has_fault_server_ =
      has_fault_server_ || start_fault_server([this](const PageFault& fault) { return serve(fault); }, turnstile_);
  return has_fault_server_;
}

Mirror& Residency::mirror_of(vm::PagedArray& array) {
  if (Mirror* const known = known_mirror_of(&array)) return *known;
  Mirror& made = *(mirrors_[array.pages().data()] = std::make_unique<Mirror>(*this, array));
  array.entrust(&made);
  return made;
}

Residency::Turn::Turn(Residency& residency) : residency_(residency) {
  residency.turnstile_.lock();
  residency.reap();
  ++residency.launch_;
  residency.is_in_turn_ = true;
}

Residency::Turn::~Turn() {
  Residency& all = residency_;
  all.is_in_turn_ = false;
  if (is_writing_) all.recover();
  if (all.queued_memory_.size() + all.queued_timers_.size() >= kMostQueuedItems ||
      all.queued_bytes_ > all.gpu_.device().info().memory_bytes / kQueuedShareOfDevice) {
    all.drain();
  }
  all.trim_log();
  all.turnstile_.unlock();
}

Mirror* Residency::Turn::admit(vm::PagedArray& candidate, const analyzer::Buffer& buffer) {
  Residency& all = residency_;
  if (!all.start()) return nullptr;
  Mirror& mirror = all.mirror_of(candidate);
  const size_t mappings =
      std::max(mirror.mappings, buffer.written.empty() ? kMappingsIfOnlyRead : mirror.chunks.size());
  const bool has_mappings = all.mappings_ - mirror.mappings + mappings <= kMostMappings;
  if (has_mappings) all.mappings_ += mappings - std::exchange(mirror.mappings, mappings);
  mirror.is_busy = mirror.last_launch > all.last_waited_for_;
  mirror.last_launch = all.launch_;
  if (has_mappings && mirror.memory.size() == 0) {
    cuda::Result<cuda::DeviceBuffer> memory = all.take_memory(mirror.pages.all().size());
    if (memory) mirror.memory = *std::move(memory);
    if (!memory && !memory.error().out_of_memory()) all.gpu_.note_failure(kSubject, memory.error().message);
  }
  if (has_mappings && mirror.memory.size() != 0 && mirror.protect(Reach(buffer))) return &mirror;
  if (!candidate.is_pinned()) mirror.leave_to_host();
  return nullptr;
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

void Residency::Turn::commit(LoggedLaunch launch, Ledger& ledger) {
  is_writing_ = false;
  bool writes = false;
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    Mirror* const mirror = launch.operands[i].mirror;
    if (mirror == nullptr) continue;
    const Reach reach(launch.binding.buffers[i]);
    if (!reach.written.empty()) {
      writes = true;
      mirror->last_writer = &ledger;
      if (!mirror->is_dirty()) ++residency_.dirty_mirrors_;
    }
    mirror->commit(reach);
  }
  if (writes) residency_.log_.add(std::move(launch));
}

void Residency::Turn::checkpoint(Mirror& mirror, std::span<const std::byte> contents) {
  is_writing_ = false;
  if (mirror.is_dirty()) --residency_.dirty_mirrors_;
  for (size_t chunk = 0; chunk < mirror.chunks.size(); ++chunk) residency_.log_.release(mirror, chunk, true);
  // Every chunk is hidden, so they are contiguous.
  copy_bytes(residency_.gpu_.copiers(), mirror.pages.find(0), contents.data(), contents.size());
  for (size_t chunk = 0; chunk < mirror.chunks.size(); ++chunk) {
    mirror.chunks[chunk] = {.valid = mirror.chunks[chunk].valid, .dirty = {}};
    mirror.pages.loosen(chunk, Guard::ReadOnly);
  }
}

void Residency::Turn::keep_until_done(std::vector<cuda::DeviceBuffer> memory, std::optional<KernelTimer> timer) {
  for (cuda::DeviceBuffer& buffer : memory) {
    residency_.queued_bytes_ += buffer.size();
    residency_.queued_memory_.push_back(std::move(buffer));
  }
  if (timer) residency_.queued_timers_.push_back(*std::move(timer));
}

}  // namespace craton::offload
