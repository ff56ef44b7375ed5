#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <thread>

namespace craton::twins {

template <class F>
void await(F is_ready) {
  for (int spins = 0; !is_ready(); spins++) spins < 2000 ? __builtin_ia32_pause() : std::this_thread::yield();
}

// The second thread, which spins between jobs. An empty job ends it.
struct Worker {
  alignas(64) std::atomic<int> ticket{0};
  std::function<void(int)> job;
  alignas(64) std::atomic<int> finished{0};
  std::thread thread{[this] {
    for (int seen = 0;; finished = ++seen) {
      await([&] { return ticket != seen; });
      if (!job) return;
      job(1);
    }
  }};

  ~Worker() {
    job = nullptr;
    ++ticket;
    thread.join();
  }
};

// Null in a run on one thread.
inline std::unique_ptr<Worker> worker;

// Calls `job` with each thread's number, on that thread.
template <class F>
void together(F job) {
  if (!worker) return job(0);
  worker->job = std::ref(job);
  int ticket = ++worker->ticket;
  job(0);
  await([&] { return worker->finished == ticket; });
}

// Gives each thread one range, the same one every time, that starts at a multiple of `unit` from lo.
template <class F>
void in_halves(long lo, long hi, long unit, F body) {
  long middle = !worker ? hi : std::min(hi, lo + ((hi - lo) / 2 + unit - 1) / unit * unit);
  together([&](int id) { id ? body(middle, hi) : body(lo, middle); });
}

// Hands out lo, lo + step, ... to whichever thread is free.
template <class F>
void share_out(long lo, long hi, long step, F body) {
  std::atomic<long> cursor{lo};
  together([&](int id) {
    for (long at; (at = cursor.fetch_add(step)) < hi;) body(at, id);
  });
}

}  // namespace craton::twins
