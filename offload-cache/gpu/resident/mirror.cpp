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
constexpr int64_t kMostRequestsBetweenTries = 4096;

class Mirrors {
 public:
  std::shared_ptr<Mirror> find_or_make(std::span<std::byte> original, vm::Object& owner, bool maps_file) {
    const std::scoped_lock lock(mutex_);
    ++requests_;
    const auto is_there = [&](const Entry& entry) {
      return entry.original.data() == original.data() && entry.original.size() == original.size();
    };
    // Something else may have been mapped in the place of a file that is being watched.
    drop([&](const Entry& entry) {
      return entry.owner.is_cleared() || (is_there(entry) && entry.mapper != (maps_file ? &owner : nullptr));
    });
    for (Entry& entry : entries_) {
      if (!is_there(entry)) continue;
      entry.last_request = requests_;
      return entry.mirror;
    }
    if (!has_room_for(original))
      drop([&](const Entry& entry) { return entry.last_request + kRequestsUntilIdle < requests_; });
    if (!has_room_for(original)) return nullptr;
    auto mirror = std::make_shared<Mirror>(original, maps_file);
    if (maps_file ? !mirror->exists() : mirror->pages() == nullptr) return nullptr;
    entries_.push_back({original, vm::WeakHandle(owner), maps_file ? &owner : nullptr, mirror, requests_});
    bytes_ += original.size();
    return mirror;
  }

 private:
  struct Entry {
    std::span<std::byte> original;
    vm::WeakHandle owner;
    const vm::Object* mapper;  // The same, if it is a file's.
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

std::shared_ptr<Mirror> Mirror::of(std::span<std::byte> original, vm::Object& owner, bool maps_file) try {
  return mirrors.find_or_make(original, owner, maps_file);
} catch (const std::bad_alloc&) {
  return nullptr;
}

Mirror::Mirror(std::span<std::byte> original, bool maps_file)
    : original_(original), copy_(classfile::Type::Byte, std::ssize(original), true), maps_file_(maps_file) {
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

// The tries grow rarer, since a file that has a writer mostly keeps it.
void Mirror::renew_watch() {
  if (!maps_file_ || (watch_ && watch_->is_unchanged())) return;
  watch_.reset();
  if (++requests_ <= next_try_) return;
  next_try_ = std::min(2 * requests_ - 1, requests_ + kMostRequestsBetweenTries);
  is_current_.assign(original_.size() / kBytesOfPiece + 1, false);
  watch_ = FileWatch::of(original_);
  if (watch_) kDetails.log(LogLevel::Debug, "a mapped file of {} bytes is watched", original_.size());
}

bool Mirror::is_watched() {
  const std::scoped_lock lock(refreshing_);
  if (!watch_) renew_watch();
  return watch_.has_value();
}

bool Mirror::refresh(const analyzer::Buffer& buffer, ThreadPool* pool) {
  const std::scoped_lock lock(refreshing_);
  renew_watch();
  std::vector<Extent> pieces = pieces_of(buffer);
  if (watch_) {
    std::erase_if(pieces, [&](Extent bytes) { return is_current_[bytes.begin / kBytesOfPiece]; });
    for (Extent& bytes : pieces) {
      bytes.begin -= bytes.begin % kBytesOfPiece;
      bytes.end = std::min(bytes.begin + kBytesOfPiece, std::ssize(original_));
    }
  }
  if (pieces.empty()) return true;
  if (maps_file_)
    kDetails.log(LogLevel::Debug, "a mapped file is compared with its mirror in {} pieces", pieces.size());
  std::vector<Extent> stale = pieces;
  if (!try_each_piece(pool, stale, [this](Extent& bytes) { bytes = stale_part_of(bytes); })) return false;
  std::erase_if(stale, [](Extent bytes) { return bytes.empty(); });
  for (const Extent bytes : stale) open(bytes);
  if (!try_to_copy(pool, stale, original_.data(), elements())) return false;
  for (size_t i = 0; watch_ && i < pieces.size(); ++i) is_current_[pieces[i].begin / kBytesOfPiece] = true;
  return true;
}

}  // namespace craton::offload
