// The policy of the tiers: what is compiled, when, and by which.

#include "cpu-jit/methods/compiler.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "cpu-jit/core/engine.hpp"
#include "cpu-jit/methods/compilation.hpp"
#include "cpu-jit/methods/front/vectors.hpp"
#include "cpu-jit/methods/title.hpp"
#include "ir/passes/pipeline.hpp"
#include "support/kernel_activity.hpp"
#include "support/machine.hpp"
#include "support/service_thread.hpp"
#include "vm/interpreter/profile.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/code.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::jit {
namespace {

using vm::EntryPoint;

// Heat is in ticks: calls and iterations.
struct TierPolicy {
  // What the interpreter must have seen.
  uint32_t hot_method;
  uint32_t hot_loop;
  // Each time that code is replaced it assumes less. The last keeps the branches that the profile has not seen taken.
  int most_compilations;
};
constexpr TierPolicy kPolicies[] = {{512, 4096, 10}, {6000, 40'000, 6}};
constexpr int kEarlyCompilations = 2;
constexpr int kDoublingsOfPatience = 6;

constexpr uint32_t kNoticeInterval = 256;
constexpr uint32_t kHeatOfFailingCode = 1024;  // It doubles with each compilation.
constexpr uint32_t kHeatPerByteOfLlvm = 2;     // Large code takes long to make again, so it may fail more often first.
constexpr uint32_t kIterationsPerCall = 8;     // What a loop's ticks count for towards its method.
constexpr uint32_t kLongLoop = 2000;           // A shorter loop waits for its method's next call.
constexpr uint32_t kNever = UINT32_MAX;
// Fast code asks for LLVM after the first countdown. Later ones lead a long loop to its own, better code.
constexpr int32_t kFirstCountdown = 250'000;
constexpr int32_t kLaterCountdown = 500'000;
// A program that ends sooner than this would only pay for loading the plug-in. One that computes is not kept waiting:
// the delay ends once some code has had this much heat.
constexpr std::chrono::milliseconds kFirstDelay{25};
constexpr uint64_t kBusyHeat = 320'000;
// In the queue a loop goes ahead of what it calls a few times in each iteration, since it will inline that.
constexpr double kLoopPriority = 4;
// A method of this many bytes takes LLVM twice as long as a tiny one.
constexpr double kBytesOfOverhead = 200;
// Only LLVM's code keeps vectors in registers, so until then such a tick is far longer than others.
constexpr int32_t kHeatOfTickWithVectors = 16;
constexpr int kCoresPerLlvmThread = 3;
constexpr int kMostLlvmThreads = 6;

constexpr size_t index_of(Tier tier) { return static_cast<size_t>(tier); }

class TieredCompiler final : public Compiler {
 public:
  TieredCompiler(const Options& options, bool has_llvm)
      : options_(options), has_tier_{options.tiers != Tiers::Llvm, has_llvm} {
    first_notice = options.eager ? 2 : kNoticeInterval;
  }

  void start() override { is_started_ = true; }

  [[gnu::no_sanitize("thread")]] void notice(vm::Thread& thread, EntryPoint& point) override try {
    point.notice_at = point.ticks + (options_.eager && !is_started_ ? 1 : kNoticeInterval);
    if (point.ticks == kNoticeInterval && !is_loop(point)) vm::forget_rare_events(*point.method->translation);
    if (!is_started_) return;
    std::unique_lock lock(mutex_);
    History& history = history_of(point);
    warm(history, kNoticeInterval);
    // LLVM's queue may be seconds long, so code that fails meanwhile does not wait for it.
    std::vector<History*>& for_llvm = queue_of(Tier::Llvm).waiting;
    if (history.wanted && (next_tier(history) != Tier::Fast || std::ranges::count(for_llvm, &history) == 0)) return;
    // Invalidation is no failure of the profile.
    if (history.installed && point.code == nullptr)
      --history.compilations[index_of(*std::exchange(history.installed, std::nullopt))];
    const std::optional<Tier> tier = next_tier(history);
    if (!tier) point.notice_at = kNever;
    if (!tier || !is_hot(history, *tier)) return;
    if (std::exchange(history.wanted, std::nullopt)) std::erase(for_llvm, &history);
    ask(thread, history, *tier, lock);
  } catch (const std::bad_alloc&) {
    point.notice_at = kNever;
  }

  [[gnu::no_sanitize("thread")]] void notice_countdown(vm::Thread& thread, EntryPoint& point) override try {
    std::unique_lock lock(mutex_);
    point.countdown = kLaterCountdown;  // Also if there is no memory for a history.
    History& history = history_of(point);
    point.countdown = kLaterCountdown / history.heat_of_tick;
    const int32_t counted = std::exchange(history.countdown, kLaterCountdown / history.heat_of_tick);
    if (history.installed != Tier::Fast) return;
    history.counted += int64_t{counted} * history.heat_of_tick;
    warm(history, 0);
    if (!history.wanted && may_use(history, Tier::Llvm)) ask(thread, history, Tier::Llvm, lock);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the code asks again.
  }

  void change(vm::Thread& thread, const void* fact, const std::function<void()>& apply) override {
    compilations_.cache.change(thread, fact, apply);
  }

  void redefined(vm::Method& method) override { compilations_.cache.redefined(method); }

  bool try_forget_unloaded() override {
    const std::scoped_lock lock(mutex_);
    if (unloaded_when_asked_ == vm::unloaded_class_count()) return true;
    const auto is_dead = [](const History& history) { return history.point->method->holder->loader->is_unloaded(); };
    for (Queue& queue : queues_) {
      std::erase_if(queue.waiting, [&](History* history) {
        if (is_dead(*history)) history->wanted.reset();
        return !history->wanted;
      });
    }
    const auto is_being_compiled = [&](const auto& each) { return each.second.wanted && is_dead(each.second); };
    if (std::ranges::any_of(histories_, is_being_compiled)) return false;
    std::erase_if(histories_, [&](const auto& each) { return is_dead(each.second); });
    compilations_.cache.forget_unloaded();
    unloaded_when_asked_ = vm::unloaded_class_count();
    return true;
  }

 private:
  struct History {
    EntryPoint* point;
    int32_t heat_of_tick = Vectors::are_used_by(*point->method) ? kHeatOfTickWithVectors : 1;
    // Since it was last compiled.
    uint64_t heat = 0;     // In the interpreter, or from exits.
    uint64_t counted = 0;  // By the countdowns that have run out.
    uint64_t total_when_seen = 0;
    int32_t countdown = INT32_MAX;  // What the point's was last set to.
    std::array<int, 2> compilations = {};
    std::optional<Tier> installed = {};
    size_t installed_bytes = 0;
    std::optional<Tier> wanted = {};  // It is in that queue, or being compiled.

    [[gnu::no_sanitize("thread")]] uint64_t total() const {
      return heat + counted + heat_of_tick * std::max<int64_t>(int64_t{countdown} - point->countdown, 0);
    }
  };

  struct Queue {
    std::vector<History*> waiting;
    std::condition_variable work_arrived;
    int threads = 0;
    int busy_threads = 0;
  };

  History& history_of(EntryPoint& point) { return histories_.try_emplace(&point, &point).first->second; }
  Queue& queue_of(Tier tier) { return queues_[index_of(tier)]; }

  void warm(History& history, uint32_t ticks) {
    history.heat += uint64_t{ticks} * history.heat_of_tick;
    if (history.heat + history.counted >= kBusyHeat && !std::exchange(is_busy_, true))
      queue_of(Tier::Llvm).work_arrived.notify_all();
  }

  bool may_use(const History& history, Tier tier) const {
    return has_tier_[index_of(tier)] &&
           history.compilations[index_of(tier)] < kPolicies[index_of(tier)].most_compilations;
  }

  // Code that keeps failing is replaced by the fast tier's, which is soon there, unless LLVM could not follow.
  std::optional<Tier> next_tier(const History& history) const {
    const bool has_llvm = may_use(history, Tier::Llvm);
    if (may_use(history, Tier::Fast) && (has_llvm || history.installed != Tier::Llvm)) return Tier::Fast;
    return has_llvm ? std::optional(Tier::Llvm) : std::nullopt;
  }

  [[gnu::no_sanitize("thread")]] bool is_hot(const History& history, Tier tier) {
    const EntryPoint& point = *history.point;
    if (history.installed) {
      const int doublings = std::min(history.compilations[index_of(*history.installed)], kDoublingsOfPatience);
      const uint64_t for_size = history.installed == Tier::Llvm ? kHeatPerByteOfLlvm * history.installed_bytes : 0;
      return history.heat >= std::max(uint64_t{kHeatOfFailingCode} << doublings, for_size);
    }
    if (options_.eager) return true;
    const TierPolicy& policy = kPolicies[index_of(tier)];
    if (!is_loop(point)) return history.heat >= policy.hot_method;

    EntryPoint& start = *point.method->translation.load()->entry_points[0];
    if (start.code == nullptr && start.notice_at != kNever) {
      History& method = history_of(start);
      method.heat += kNoticeInterval / kIterationsPerCall;
      if (method.heat >= policy.hot_method && !method.wanted) start.notice_at = 0;
      if (point.ticks / std::max(start.ticks, 1U) < kLongLoop && !point.has_run_long) return false;
    }
    return history.heat >= policy.hot_loop;
  }

  void ask(vm::Thread& thread, History& history, Tier tier, std::unique_lock<std::mutex>& lock) {
    if (options_.eager || options_.waits) {
      history.wanted = tier;
      lock.unlock();
      return compile(thread, history, tier);
    }
    Queue& queue = queue_of(tier);
    queue.waiting.push_back(&history);
    history.wanted = tier;
    if (queue.threads == 0) start_thread(tier);
    queue.work_arrived.notify_one();
  }

  // Without a thread, a tier compiles nothing.
  void start_thread(Tier tier) try {
    const bool is_first = ++queue_of(tier).threads == 1;
    start_service_thread(tier == Tier::Fast ? "cratonvm-fast" : "cratonvm-jit", [=, this] { serve(tier, is_first); });
  } catch (const std::system_error& error) {
    kLog.log(LogLevel::Warn, "cannot start a compiler's thread: {}", error.what());
  }

  void serve(Tier tier, bool is_first) try {
    if (tier == Tier::Llvm && is_first) {
      const int cores = usable_processors();
      std::unique_lock lock(mutex_);
      cores_ = cores;
      queue_of(tier).work_arrived.wait_for(lock, kFirstDelay, [&] { return is_busy_; });
      lock.unlock();
      // Before the first choice, so that a loop has time to join the methods that it calls in the queue.
      preload_plugin();
    }
    vm::Thread& thread = vm::attach_bare_thread();
    for (;;) {
      compile(thread, tier == Tier::Fast ? wait_for_warm_code(thread) : wait_for_hot_code(thread), tier);
      const std::scoped_lock lock(mutex_);
      --queue_of(tier).busy_threads;
      if (is_fast_tier_idle()) queue_of(Tier::Llvm).work_arrived.notify_all();
    }
  } catch (const std::exception& error) {
    if (vm::Thread* thread = vm::Thread::current()) vm::leave_java(*thread);
    kLog.log(LogLevel::Warn, "a compiler's thread has stopped: {}", error.what());
  }

  bool is_fast_tier_idle() { return queue_of(Tier::Fast).waiting.empty() && queue_of(Tier::Fast).busy_threads == 0; }

  template <typename Priority>
  static History& take_first(Queue& queue, Priority priority) {
    History* const first = *std::ranges::max_element(queue.waiting, {}, priority);
    std::erase(queue.waiting, first);
    ++queue.busy_threads;
    return *first;
  }

  History& wait_for_warm_code(vm::Thread& thread) {
    const vm::SafeRegion region(thread);
    std::unique_lock lock(mutex_);
    Queue& queue = queue_of(Tier::Fast);
    queue.work_arrived.wait(lock, [&] { return !queue.waiting.empty(); });
    return take_first(queue, &History::heat);
  }

  // Takes what has gained the most heat during the last compilation, for the time that it will take. What has gained
  // none is no longer running, perhaps because it has been inlined, and must ask again.
  History& wait_for_hot_code(vm::Thread& thread) {
    const vm::SafeRegion region(thread);
    std::unique_lock lock(mutex_);
    Queue& queue = queue_of(Tier::Llvm);
    const auto priority = [](const History* history) {
      const double gain = static_cast<double>(history->total()) - static_cast<double>(history->total_when_seen);
      const auto size = static_cast<double>(history->point->method->info->code->bytecode.size());
      return gain * (is_loop(*history->point) ? kLoopPriority : 1) / (size + kBytesOfOverhead);
    };
    std::erase_if(queue.waiting, [&](History* history) {
      if (priority(history) <= 0) history->wanted.reset();
      return !history->wanted;
    });
    // With no core to spare, the fast tier gains more from this one.
    const auto has_work = [&] { return !queue.waiting.empty() && (cores_ > 2 || is_fast_tier_idle()); };
    do {
      queue.work_arrived.wait(lock, has_work);
      lock.unlock();
      yield_to_kernels();
      lock.lock();
    } while (queue.waiting.empty());
    History& hottest = take_first(queue, priority);
    for (History* history : queue.waiting) history->total_when_seen = history->total();
    const bool has_core = queue.threads < std::min(cores_ / kCoresPerLlvmThread, kMostLlvmThreads);
    if (!queue.waiting.empty() && queue.busy_threads == queue.threads && has_core) start_thread(Tier::Llvm);
    return hottest;
  }

  [[gnu::no_sanitize("thread")]] Order order_for(History& history, Tier tier) {
    const std::scoped_lock lock(mutex_);
    // Before the code runs, since its own stores would then overwrite this one.
    if (tier == Tier::Fast) history.countdown = history.point->countdown = kFirstCountdown / history.heat_of_tick;
    const int earlier = history.compilations[index_of(tier)];
    // Those of -Xcomp are thousands, and are there to be tested, not to be fast.
    const bool is_hurried = options_.eager && !history.installed && history.point->method->holder->is_jdk;
    return {.point = *history.point,
            .tier = tier,
            .is_top_tier = tier == Tier::Llvm || !may_use(history, Tier::Llvm),
            .prunes = earlier + 1 < kPolicies[index_of(tier)].most_compilations,
            .is_early = earlier < kEarlyCompilations,
            .stresses_exits = options_.stress_exits,
            .is_hurried = is_hurried};
  }

  [[gnu::no_sanitize("thread")]] void record(History& history, const Order& order, Compiled compiled) {
    const std::scoped_lock lock(mutex_);
    history.heat = history.counted = history.total_when_seen = 0;
    history.wanted.reset();
    int& compilations = history.compilations[index_of(order.tier)];
    if (compiled.outcome == Compiled::Outcome::Refused)
      compilations = kPolicies[index_of(order.tier)].most_compilations;
    if (compiled.outcome != Compiled::Outcome::Installed) return;
    ++compilations;
    history.installed = order.tier;
    history.installed_bytes = compiled.bytes;
    // Fast code that is still running makes way: at once, or at the end of its countdown if it overwrites this.
    if (order.is_top_tier) history.countdown = order.point.countdown = 0;
  }

  // Afterwards the history may be gone, with its class.
  void compile(vm::Thread& thread, History& history, Tier tier) try {
    const Order order = order_for(history, tier);
    Compiled compiled;
    try {
      compiled = compilations_.run(thread, order);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): this tier has had its try.
    }
    record(history, order, compiled);
    compilations_.cache.free_dead_code(thread);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next compilation frees it.
  }

  const Options options_;
  const std::array<bool, 2> has_tier_;
  std::atomic<bool> is_started_ = false;
  Compilations compilations_;

  std::mutex mutex_;
  std::unordered_map<EntryPoint*, History> histories_;
  std::array<Queue, 2> queues_;
  size_t unloaded_when_asked_ = 0;
  int cores_ = 1;
  bool is_busy_ = false;
};

}  // namespace

std::unique_ptr<Compiler> create_compiler(const Options& options) {
  if (!options.printed_methods.empty()) ir::print_steps_of(options.printed_methods);
  if (options.interpret_only) return nullptr;
  if (options.verbose) raise_log_level(kLog, LogLevel::Info);
  if (options.perf_map) enable_perf_map();
  return std::make_unique<TieredCompiler>(options, options.tiers != Tiers::Fast && has_plugin());
}

}  // namespace craton::jit
