#include "offload-cache/gpu/resident/guarded_pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

#include "offload-cache/gpu/device/retry.hpp"
#include "vm/heap/pages.hpp"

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

constexpr int kWritable = PROT_READ | PROT_WRITE;

int protection_of(GuardedPages::Guard guard) {
  constexpr int kProtections[] = {kWritable, PROT_READ, PROT_NONE};
  return kProtections[static_cast<size_t>(guard)];
}

}  // namespace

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

std::span<std::byte> GuardedPages::home_of(size_t chunk) const {
  return pages_.subspan(bytes_of(chunk).begin, bytes_of(chunk).size());
}

std::span<std::byte> GuardedPages::hideout_of(size_t chunk) const {
  return {hideout_.get() + bytes_of(chunk).begin, home_of(chunk).size()};
}

bool GuardedPages::guard_home(size_t chunk, Guard guard) {
  if (!protect(home_of(chunk), protection_of(guard))) return false;
  guards_[chunk] = guard;
  return true;
}

bool GuardedPages::tighten(size_t chunk, Guard guard) {
  return guards_[chunk] >= guard || (guard == Guard::Hidden ? hide(chunk) : guard_home(chunk, guard));
}

bool GuardedPages::hide(size_t chunk) {
  if (hideout_ == nullptr) hideout_ = map_zeroes(pages_.size());
  if (hideout_ == nullptr) return false;
  const std::span<std::byte> home = home_of(chunk);
  const std::span<std::byte> hidden = hideout_of(chunk);
  if (!protect(hidden, kWritable)) return false;
  if (!can_move_pages()) {
    if (!tighten(chunk, Guard::ReadOnly)) return false;
    std::ranges::copy(home, hidden.begin());
    if (!guard_home(chunk, Guard::Hidden)) return false;
  } else if (!guard_home(chunk, Guard::Hidden)) {
    return false;
  } else if (move_pages(home.data(), hidden, kWritable)) {
    // They have come as one whole mapping, so this splits none.
    retry_until_done([&] { return protect(hidden, kWritable); });
    return true;
  } else {
    retry_until_done([&] { return guard_home(chunk, Guard::ReadOnly) || read_protected(home, hidden.data()); });
    if (guards_[chunk] != Guard::Hidden) return false;
  }
  discard_pages(home);
  return true;
}

bool GuardedPages::loosen(size_t chunk, Guard guard) {
  if (guards_[chunk] <= guard) return true;
  return guards_[chunk] == Guard::Hidden ? reveal(chunk, guard) : guard_home(chunk, guard);
}

bool GuardedPages::reveal(size_t chunk, Guard guard) {
  const std::span<std::byte> home = home_of(chunk);
  const std::span<std::byte> hidden = hideout_of(chunk);
  const int protection = protection_of(guard);
  if (!can_move_pages() || !protect(hidden, protection) || !move_pages(hidden.data(), home, PROT_NONE)) {
    if (!replace_with_copy(hidden.data(), home, protection, PROT_NONE)) return false;
    discard_pages(hidden);
  }
  guards_[chunk] = guard;
  return true;
}

void GuardedPages::open_all() {
  for (size_t chunk = 0; chunk < chunks(); ++chunk) {
    if (guards_[chunk] != Guard::Hidden) continue;
    retry_until_done(
        [&] { return write_protected(hideout_of(chunk).data(), home_of(chunk)) || reveal(chunk, Guard::Open); });
  }
  hideout_.reset();
  retry_until_done([&] { return protect(pages_, kWritable); });
  std::ranges::fill(guards_, Guard::Open);
}

void GuardedPages::save(size_t chunk, std::byte* to, bool may_clear) {
  std::byte* const from = find(bytes_of(chunk).begin);
  const size_t bytes = bytes_of(chunk).size();
  const bool may_move = may_clear && guards_[chunk] == Guard::Hidden && can_move_pages();
  if (!may_move || !move_pages(from, {to, bytes}, kWritable)) std::copy_n(from, bytes, to);
}

}  // namespace craton::offload
