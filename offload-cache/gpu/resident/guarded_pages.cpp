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
  return (guards_[chunk_at(offset)] == Guard::Hidden ? backing_.get() : pages_.data()) + offset;
}

std::span<std::byte> GuardedPages::home_of(size_t chunk) const {
  return pages_.subspan(bytes_of(chunk).begin, bytes_of(chunk).size());
}

std::span<std::byte> GuardedPages::backing_of(size_t chunk) const {
  return {backing_.get() + bytes_of(chunk).begin, home_of(chunk).size()};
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
  if (backing_ == nullptr) backing_ = map_zeroes(pages_.size());
  if (backing_ == nullptr) return false;
  const std::span<std::byte> home = home_of(chunk);
  const std::span<std::byte> hidden = backing_of(chunk);
  if (!protect(hidden, kWritable)) return false;
  if (!can_move_pages()) {
    if (!tighten(chunk, Guard::ReadOnly)) return false;
    std::ranges::copy(home, hidden.begin());
    if (!guard_home(chunk, Guard::Hidden)) return false;
  } else if (!guard_home(chunk, Guard::Hidden)) {
    return false;
  } else if (move_pages(home.data(), hidden, kWritable)) {
    // The pages have moved as one whole mapping, so to protect them needs no new one.
    is_stuck_ = !retry_refused_call([&] { return protect(hidden, kWritable); });
    return !is_stuck_;
  } else {
    is_stuck_ =
        !retry_refused_call([&] { return guard_home(chunk, Guard::ReadOnly) || read_protected(home, hidden.data()); });
    if (is_stuck_) guards_[chunk] = Guard::ReadOnly;  // The contents have stayed at home.
    if (guards_[chunk] != Guard::Hidden) return false;
  }
  vm::discard_pages(home);
  return true;
}

bool GuardedPages::loosen(size_t chunk, Guard guard) {
  if (is_stuck_ || guards_[chunk] <= guard) return !is_stuck_;
  return guards_[chunk] == Guard::Hidden ? reveal(chunk, guard) : guard_home(chunk, guard);
}

bool GuardedPages::reveal(size_t chunk, Guard guard) {
  const std::span<std::byte> home = home_of(chunk);
  const std::span<std::byte> hidden = backing_of(chunk);
  const int protection = protection_of(guard);
  if (!can_move_pages() || !protect(hidden, protection) || !move_pages(hidden.data(), home, PROT_NONE)) {
    if (!replace_with_copy(hidden.data(), home, protection, PROT_NONE)) return false;
    vm::discard_pages(hidden);
  }
  guards_[chunk] = guard;
  return true;
}

bool GuardedPages::open_all() {
  is_stuck_ = true;
  for (size_t chunk = 0; chunk < chunks(); ++chunk) {
    const auto bring_home = [&] {
      return write_protected(backing_of(chunk).data(), home_of(chunk)) || reveal(chunk, Guard::Open);
    };
    if (guards_[chunk] == Guard::Hidden && !retry_refused_call(bring_home)) return false;
    guards_[chunk] = Guard::Open;
  }
  backing_.reset();
  is_stuck_ = !retry_refused_call([&] { return protect(pages_, kWritable); });
  return !is_stuck_;
}

void GuardedPages::save(size_t chunk, std::byte* to, bool may_clear) {
  std::byte* const from = find(bytes_of(chunk).begin);
  const size_t bytes = bytes_of(chunk).size();
  const bool may_move = may_clear && guards_[chunk] == Guard::Hidden && can_move_pages();
  if (!may_move || !move_pages(from, {to, bytes}, kWritable)) std::copy_n(from, bytes, to);
}

}  // namespace craton::offload
