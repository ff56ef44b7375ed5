#include "vm/threads/stack_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <condition_variable>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "support/machine.hpp"
#include "support/service_thread.hpp"
#include "vm/runtime/java_stack.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm {
namespace {

constexpr size_t kPage = 4096;
constexpr size_t kForCarriersFrames = 4 * kPage;  // A Java stack must fit into what they leave of the carrier's.
constexpr size_t kPairsInSlab = 64;
constexpr size_t kLikelyBytesOfPair = 2 * kPage;  // With its page tables.
constexpr size_t kMostPairs = size_t{1} << 23;    // A lock word has 24 bits for its owner.
constexpr std::chrono::seconds kIdleTime{1};

// Since Linux 6.13 a guard needs no mapping of its own. Before that, a process has room for only some.
void guard(std::byte* page, size_t earlier_guards) {
  constexpr int kInstallGuard = 102;
  constexpr size_t kMostProtected = 4096;
  if (madvise(page, kPage, kInstallGuard) != 0 && earlier_guards < kMostProtected) mprotect(page, kPage, PROT_NONE);
}

void discard_pages(std::byte* begin, const std::byte* end) { madvise(begin, end - begin, MADV_DONTNEED); }

// Neighbours go in one call. They are sorted by address.
void discard(std::span<const StackPair> pairs) {
  for (auto first = pairs.begin(); first != pairs.end();) {
    auto last = first;
    while (last + 1 != pairs.end() && last[1].java.data() == std::to_address(last->java.end())) ++last;
    discard_pages(first->native.data(), std::to_address(last->native.end()));
    discard_pages(first->java.data(), std::to_address(last->java.end()));
    first = last + 1;
  }
}

class StackPool {
 public:
  std::optional<StackPair> take() {
    const std::scoped_lock lock(mutex_);
    if (used_.empty() && clean_.empty() && !add_slab()) return std::nullopt;
    std::vector<StackPair>& list = used_.empty() ? clean_ : used_;
    const StackPair pair = list.back();
    list.pop_back();
    idle_ = std::min(idle_, used_.size());
    return pair;
  }

  void give_back(StackPair pair) {
    const std::scoped_lock lock(mutex_);
    used_.push_back(pair);
    if (used_.size() == kPairsInSlab + 1) has_many_used_.notify_one();
  }

 private:
  // The native stacks lie together, to share page tables: most of the Java stacks are never touched.
  bool add_slab() try {
    if (pairs_ >= most_pairs_) return false;
    used_.reserve(std::bit_ceil(pairs_ + kPairsInSlab));
    clean_.reserve(used_.capacity());
    if (pairs_ == kPairsInSlab) start_service_thread("cratonvm-stacks", [this] { discard_idle(); });
    const size_t java_bytes = effective_stack_size(0) * kJavaStackFactor - kForCarriersFrames;
    const size_t native_bytes = kPage + effective_stack_size(0) + kNativeStackReserve;
    const size_t bytes = kPairsInSlab * (native_bytes + java_bytes);
    void* const slab = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (slab == MAP_FAILED) {
      most_pairs_ = pairs_;
      return false;
    }
    madvise(slab, bytes, MADV_NOHUGEPAGE);
    auto* const natives = static_cast<std::byte*>(slab);
    std::byte* const javas = natives + kPairsInSlab * native_bytes;
    for (size_t i = kPairsInSlab; i-- > 0;) {
      guard(natives + i * native_bytes, pairs_++);
      clean_.push_back(
          {{natives + i * native_bytes + kPage, native_bytes - kPage}, {javas + i * java_bytes, java_bytes}});
    }
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  } catch (const std::system_error&) {
    return false;
  }

  [[noreturn]] void discard_idle() {
    std::array<StackPair, 1024> batch;
    std::unique_lock lock(mutex_);
    for (;;) {
      has_many_used_.wait(lock, [&] { return used_.size() > kPairsInSlab; });
      idle_ = used_.size();
      lock.unlock();
      std::this_thread::sleep_for(kIdleTime);
      lock.lock();
      const auto idle_end = [&] { return used_.begin() + static_cast<ptrdiff_t>(idle_); };
      std::ranges::sort(used_.begin(), idle_end(), {}, [](const StackPair& pair) { return pair.java.data(); });
      while (idle_ > 0) {
        const std::span pairs = std::span(batch).first(std::min(idle_, batch.size()));
        idle_ -= pairs.size();
        std::copy_n(idle_end(), pairs.size(), pairs.begin());
        used_.erase(idle_end(), idle_end() + std::ssize(pairs));
        lock.unlock();
        discard(pairs);
        lock.lock();
        clean_.insert(clean_.end(), pairs.begin(), pairs.end());
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable has_many_used_;
  // The free ones. Each list has room for all.
  std::vector<StackPair> used_;
  std::vector<StackPair> clean_;
  size_t idle_ = 0;  // So many of the first in `used_` have not been taken lately.
  size_t pairs_ = 0;
  size_t most_pairs_ = std::min(usable_memory() / 2 / kLikelyBytesOfPair, kMostPairs);
};

StackPool& pool() {
  static auto* const the_pool = new StackPool;
  return *the_pool;
}

}  // namespace

std::optional<StackPair> take_stacks() { return pool().take(); }

void give_back_stacks(StackPair stacks) { pool().give_back(stacks); }

}  // namespace craton::vm
