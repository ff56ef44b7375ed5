#include "support/thread_pool.hpp"

#include <immintrin.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "support/kernel_activity.hpp"
#include "support/log.hpp"
#include "support/service_thread.hpp"

namespace craton {
namespace {

constexpr Logger kLog("jit");

constexpr size_t kCacheLine = 64;
// Launches tend to come in quick succession, and it takes about this long to wake a thread in a virtual machine.
constexpr std::chrono::microseconds kSpinTimePerThread(50);
constexpr std::chrono::microseconds kLongestSelfishSpin(100);
constexpr std::chrono::microseconds kLongestSpin(1000);

// False if the word is still `old` after about the time that so many threads take to wake.
bool spin_for_change(const std::atomic<uint32_t>& word, uint32_t old, int64_t threads) {
  const auto began = std::chrono::steady_clock::now();
  while (word == old) {
    const auto spent = std::chrono::steady_clock::now() - began;
    if (spent >= std::min(threads * kSpinTimePerThread, kLongestSpin)) return false;
    spent < kLongestSelfishSpin ? _mm_pause() : std::this_thread::yield();
  }
  return true;
}

}  // namespace

struct ThreadPool::Team {
  // A seat starts on the same part of every launch, which may still be in its core's cache.
  struct alignas(kCacheLine) Share {
    std::atomic<int64_t> taken = 0;
    int64_t begin = 0;
    int64_t size = 0;
  };

  explicit Team(int threads) : shares(threads) {}

  // The other tasks still run, since some may be waiting for them.
  void run_task(int64_t index) noexcept try { (*task)(index); } catch (...) {
    if (!has_failed.exchange(true)) failure = std::current_exception();
  }

  void work(int seat) {
    for (size_t i = 0; i < shares.size(); ++i) {
      Share& share = shares[(seat + i) % shares.size()];
      for (int64_t taken = share.taken++; taken < share.size; taken = share.taken++) {
        run_task(share.begin + (backwards ? share.size - 1 - taken : taken));
      }
    }
  }

  // The caller wakes one sleeper, and each of those two more. To wake fifteen itself would take it half a millisecond.
  void sleep_until_job_after(uint32_t seen) {
    ++sleepers;
    jobs.wait(seen);
    --sleepers;
    wake_one();
    wake_one();
  }

  void wake_one() {
    if (sleepers != 0) jobs.notify_one();
  }

  // A worker that comes late finds the job closed, so the caller never waits for one to wake up.
  [[noreturn]] void serve(int seat) {
    for (uint32_t seen = 0;;) {
      if (!spin_for_change(jobs, seen, std::ssize(shares))) sleep_until_job_after(seen);
      seen = jobs;
      ++working;
      if (is_open) work(seat);
      if (--working == 0) working.notify_one();
    }
  }

  // If the system has no more threads to give, those that there are do all the work.
  static void start_workers(const std::shared_ptr<Team>& team) {
    try {
      for (int seat = 1; seat < std::ssize(team->shares); ++seat) {
        start_service_thread("craton-kernels", [team, seat] { team->serve(seat); });
      }
    } catch (const std::exception& error) {
      kLog.log(LogLevel::Warn, "cannot start all {} threads for loops: {}", team->shares.size(), error.what());
    }
  }

  std::mutex owner;
  bool has_workers = false;
  const Task* task = nullptr;
  bool backwards = false;
  std::vector<Share> shares;
  std::exception_ptr failure;  // The first.
  std::atomic<bool> has_failed = false;
  std::atomic<bool> is_open = false;
  alignas(kCacheLine) std::atomic<uint32_t> jobs = 0;
  std::atomic<uint32_t> sleepers = 0;
  alignas(kCacheLine) std::atomic<uint32_t> working = 0;
};

ThreadPool::ThreadPool(int threads) : threads_(threads), team_(std::make_shared<Team>(threads)) {}

void ThreadPool::run(int64_t tasks, const Task& task, bool backwards) {
  Team& team = *team_;
  std::unique_lock lock(team.owner, std::defer_lock);
  if (tasks <= 1 || threads_ == 1 || !lock.try_lock()) {
    for (int64_t i = 0; i < tasks; ++i) task(backwards ? tasks - 1 - i : i);
    return;
  }
  const KernelActivity activity;
  if (!std::exchange(team.has_workers, true)) Team::start_workers(team_);
  team.task = &task;
  team.backwards = backwards;
  for (int seat = 0; seat < threads_; ++seat) {
    Team::Share& share = team.shares[seat];
    share.taken = 0;
    share.begin = tasks * seat / threads_;
    share.size = tasks * (seat + 1) / threads_ - share.begin;
  }
  team.is_open = true;
  ++team.jobs;
  team.wake_one();
  team.work(0);
  team.is_open = false;
  for (uint32_t working = team.working; working != 0; working = team.working) {
    if (!spin_for_change(team.working, working, threads_)) team.working.wait(working);
  }
  if (team.has_failed) {
    team.has_failed = false;
    std::rethrow_exception(std::exchange(team.failure, nullptr));
  }
}

}  // namespace craton
