// The arrays' memory on the device: taken, evicted, and given back when they die.

#include <algorithm>

#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {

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

void Residency::evict(ResidentArray& resident) {
  kDetails.log(LogLevel::Debug, "an array of {} bytes is evicted", resident.pages.all().size());
  bring_back(resident, {{}, resident.all_bytes()});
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
    if (!bring_back(*resident, {{}, resident->all_bytes()})) continue;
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
    all_mappings_ -= resident->mappings;
    log_.dispose_of(std::move(arrays_.extract(resident->pages.all().data()).mapped()));
  }
  trim_log();
}

}  // namespace craton::offload
