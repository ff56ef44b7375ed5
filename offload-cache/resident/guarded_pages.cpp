#include "offload-cache/resident/guarded_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "vm/heap/pages.hpp"
#include "vm/jdk/boot.hpp"

namespace craton::offload {
namespace {

// A stray read should fetch a small part of an array. But each chunk may become a mapping of its own, of which a
// process has 65,530, and one of less than 2 MB splits a huge page.
constexpr size_t kFewestChunks = 32;
constexpr size_t kMostChunks = 256;

int64_t chunk_bytes_for(size_t bytes) {
  const size_t usual = std::clamp(std::bit_floor(bytes / kFewestChunks), vm::kPageSize, vm::kHugePageSize);
  return static_cast<int64_t>(std::max(usual, std::bit_floor(bytes / kMostChunks)));
}

// In one step for every thread. The source stays mapped, so nothing else can be put there.
bool move_pages(std::byte* from, std::byte* to, size_t bytes) {
  return mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) != MAP_FAILED;
}

int protection_of(GuardedPages::Guard guard) {
  constexpr int kProtections[] = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
  return kProtections[static_cast<size_t>(guard)];
}

void require(bool has_succeeded) {
  if (!has_succeeded) vm::abort_vm("there is no memory, or no room below vm.max_map_count, for a resident array");
}

}  // namespace

void Unmapper::operator()(std::byte* pages) const { munmap(pages, bytes); }

Mapping map_zeroes(size_t bytes) { return {vm::map_pages(0, bytes), {bytes}}; }

GuardedPages::GuardedPages(std::span<std::byte> pages)
    : pages_(pages),
      chunk_bytes_(chunk_bytes_for(pages.size())),
      guards_((pages.size() + chunk_bytes_ - 1) / chunk_bytes_, Guard::Open) {}

analyzer::Extent GuardedPages::bytes_of(size_t chunk) const {
  const auto begin = static_cast<int64_t>(chunk * chunk_bytes_);
  return {begin, std::min(begin + chunk_bytes_, std::ssize(pages_))};
}

std::byte* GuardedPages::find(int64_t offset) const {
  return (guards_[chunk_at(offset)] == Guard::Hidden ? hideout_.get() : pages_.data()) + offset;
}

bool GuardedPages::tighten(size_t chunk, Guard guard) {
  if (guards_[chunk] >= guard) return true;
  if (guard == Guard::Hidden && hideout_ == nullptr) {
    hideout_ = map_zeroes(pages_.size());
    if (hideout_ == nullptr) return false;
  }
  const analyzer::Extent bytes = bytes_of(chunk);
  std::byte* const home = pages_.data() + bytes.begin;
  if (mprotect(home, bytes.size(), protection_of(guard)) != 0) return false;
  if (guard == Guard::Hidden) {
    std::byte* const hidden = hideout_.get() + bytes.begin;
    const bool has_moved = move_pages(home, hidden, bytes.size());
    guard = has_moved ? Guard::Hidden : Guard::ReadOnly;
    require(mprotect(has_moved ? hidden : home, bytes.size(), has_moved ? PROT_READ | PROT_WRITE : PROT_READ) == 0);
    guards_[chunk] = guard;
    return has_moved;
  }
  guards_[chunk] = guard;
  return true;
}

void GuardedPages::loosen(size_t chunk, Guard guard) {
  if (guards_[chunk] <= guard) return;
  const analyzer::Extent bytes = bytes_of(chunk);
  std::byte* const place = find(bytes.begin);
  require(mprotect(place, bytes.size(), protection_of(guard)) == 0);
  if (guards_[chunk] == Guard::Hidden) require(move_pages(place, pages_.data() + bytes.begin, bytes.size()));
  guards_[chunk] = guard;
}

Mapping GuardedPages::save(size_t chunk, bool may_clear) {
  const analyzer::Extent bytes = bytes_of(chunk);
  Mapping saved = map_zeroes(bytes.size());
  require(saved != nullptr);
  if (may_clear && guards_[chunk] == Guard::Hidden) {
    require(move_pages(find(bytes.begin), saved.get(), bytes.size()));
  } else {
    std::copy_n(find(bytes.begin), bytes.size(), saved.get());
  }
  return saved;
}

}  // namespace craton::offload
