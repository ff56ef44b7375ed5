#include "offload-cache/gpu/resident/mirror.hpp"

#include <algorithm>
#include <cstring>

#include "offload-cache/gpu/resident/residency.hpp"
#include "offload-cache/kernels/foreign_memory.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "support/machine.hpp"
#include "vm/jni/weak_handle.hpp"
#include "vm/runtime/alignment.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;

constexpr int64_t kBytesOfPage = vm::kPageSize;
constexpr size_t kShareOfMemory = 8;
constexpr size_t kMostMirrors = 256;
// One that has been asked for more recently keeps its room, so that buffers which take turns do not evict each other.
constexpr uint64_t kRequestsUntilIdle = 4 * kMostMirrors;

class Mirrors {
 public:
  std::shared_ptr<Mirror> find_or_make(std::span<std::byte> original, vm::Object& owner) {
    const std::scoped_lock lock(mutex_);
    ++requests_;
    drop([](const Entry& entry) { return entry.owner.is_cleared(); });
    for (Entry& entry : entries_) {
      if (entry.original.data() != original.data() || entry.original.size() != original.size()) continue;
      entry.last_request = requests_;
      return entry.mirror;
    }
    if (!has_room_for(original))
      drop([&](const Entry& entry) { return entry.last_request + kRequestsUntilIdle < requests_; });
    if (!has_room_for(original)) return nullptr;
    auto mirror = std::make_shared<Mirror>(original);
    if (mirror->pages() == nullptr) return nullptr;
    entries_.push_back({original, vm::WeakHandle(owner), mirror, requests_});
    bytes_ += original.size();
    return mirror;
  }

 private:
  struct Entry {
    std::span<std::byte> original;
    vm::WeakHandle owner;
    std::shared_ptr<Mirror> mirror;
    uint64_t last_request;
  };

  bool has_room_for(std::span<std::byte> original) const {
    return entries_.size() < kMostMirrors && bytes_ + original.size() <= usable_memory() / kShareOfMemory;
  }

  template <typename Predicate>
  void drop(const Predicate& is_dropped) {
    std::erase_if(entries_, [&](const Entry& entry) {
      if (!is_dropped(entry)) return false;
      kDetails.log(LogLevel::Debug, "the mirror of a buffer of {} bytes is dropped", entry.original.size());
      bytes_ -= entry.original.size();
      return true;
    });
  }

  std::mutex mutex_;
  std::vector<Entry> entries_;
  size_t bytes_ = 0;
  uint64_t requests_ = 0;
};
Mirrors& mirrors = *new Mirrors;

}  // namespace

std::shared_ptr<Mirror> Mirror::of(std::span<std::byte> original, vm::Object& owner) try {
  return mirrors.find_or_make(original, owner);
} catch (const std::bad_alloc&) {
  return nullptr;
}

Mirror::Mirror(std::span<std::byte> original)
    : original_(original), copy_(classfile::Type::Byte, std::ssize(original), true) {
  if (pages() == nullptr) return;
  // The pages may have served a temporary array, of which the device has other contents than the host.
  if (ResidentArray* const resident = ResidentArray::of(pages())) resident->residency().discard(*resident, false);
  Accounts::of(*pages()).forget_opportunities();
}

// From the first page that differs to the last.
Extent Mirror::stale_part_of(Extent bytes) const {
  const auto page_at = [&](int64_t offset) {
    const int64_t first = offset - offset % kBytesOfPage;
    return intersection({first, first + kBytesOfPage}, bytes);
  };
  const auto is_current = [&](Extent page) {
    return std::memcmp(elements() + page.begin, &original_[page.begin], page.size()) == 0;
  };
  while (!bytes.empty() && is_current(page_at(bytes.begin))) bytes.begin = page_at(bytes.begin).end;
  while (!bytes.empty() && is_current(page_at(bytes.end - 1))) bytes.end = page_at(bytes.end - 1).begin;
  return bytes;
}

// For writing, which is quicker than by faults. The log saves what its launches have read there.
void Mirror::open(Extent bytes) const {
  analyzer::Buffer part;
  part.reference = copy_.reference();
  part.element = ir::Element::Byte;
  part.written = bytes;
  Residency::fetch(part);
}

bool Mirror::refresh(const analyzer::Buffer& buffer, ThreadPool* pool) {
  const std::scoped_lock lock(refreshing_);
  std::vector<Extent> stale = pieces_of(buffer);
  if (!try_each_piece(pool, stale, [this](Extent& bytes) { bytes = stale_part_of(bytes); })) return false;
  std::erase_if(stale, [](Extent bytes) { return bytes.empty(); });
  for (const Extent bytes : stale) open(bytes);
  return try_to_copy(pool, stale, original_.data(), elements());
}

}  // namespace craton::offload
