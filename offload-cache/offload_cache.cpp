#include "offload-cache/offload_cache.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "classfile/modified_utf8.hpp"
#include "classfile/names.hpp"
#include "cpu-jit/core/engine.hpp"
#include "offload-cache/api/async/natives.hpp"
#include "offload-cache/api/async/submitted_loops.hpp"
#include "offload-cache/api/streams/interception.hpp"
#include "offload-cache/config/directives.hpp"
#include "offload-cache/explain/hot_loops.hpp"
#include "offload-cache/gpu/devices.hpp"
#include "offload-cache/kernels/grace_period.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/timeline.hpp"
#include "offload-cache/sites/condemned.hpp"
#include "offload-cache/sites/method_sites.hpp"
#include "offload-cache/verify/cross_check.hpp"
#include "ptx-emitter/emitter.hpp"
#include "support/output.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

using classfile::to_standard_utf8;

// A warp.
constexpr uint64_t kFewestSubmittedPoints = 32;

bool is_initializer(const vm::Method& method) {
  return method.name == classfile::kConstructorName || method.name == classfile::kInitializerName;
}

// A launch needs a kernel.
bool may_have_launched(const MethodRecord& record) {
  const std::optional<Decision> decision = record.decision();
  return decision && decision->counters.compiles + decision->counters.cache_hits > 0;
}

// A transaction ends by emptying a log that is full.
void empty_launch_logs(vm::Thread& thread) {
  const vm::SafeRegion region(thread);
  for (Gpu* const gpu : made_devices()) {
    if (!gpu->is_open()) continue;
    if (const Gpu::Scope scope(*gpu); scope) const Residency::Transaction transaction(gpu->residency());
  }
}

std::unique_ptr<Cores> open_cores(const Options& options) {
  if (!options.use_cores || !jit::has_plugin()) return nullptr;
  return std::make_unique<Cores>(options);
}

class Cache final : public OffloadCache {
 public:
  Cache(const Options& options, OutputFiles files)
      : options_(options),
        files_(std::move(files)),
        gpu_(options.gpu ? &device_at(options.device) : nullptr),
        cores_(options.gpu ? open_cores(options) : nullptr),
        cross_check_(options.verify ? std::make_unique<CrossCheck>() : nullptr) {}

  void class_linked(vm::Thread& thread, const vm::Class& klass) override {
    if (forgetting_ == Forgetting::Waiting) destroy_condemned_sites(thread);
    submitted_.note_class(klass);
    if (!options_.gpu) return;
    if (cross_check_) cross_check_->note_program_start();
    const int32_t requested = analyzer::read_warmup(*klass.file).value_or(0);
    if (requested <= 0) return;
    warm_up(thread, klass, requested);
  }

  std::vector<vm::LoopSite*> loops_of(vm::Thread& thread, const vm::Method& method) override try {
    if (options_.shows_statistics) hot_loops_.start();
    std::vector<vm::LoopSite*> sites;
    if (method.holder->name.starts_with(kAsyncPackage)) return sites;
    if (JudgedMethod* entry = options_.judges_methods() ? entry_of(thread, method) : nullptr) {
      for (NestSite& site : entry->sites.plain) sites.push_back(&site);
      for (LazySite& site : entry->sites.lazy) sites.push_back(&site);
    }
    return submitted_.add_sites(thread, method, std::move(sites));
  } catch (const std::bad_alloc&) {
    return {};  // The method can do without.
  }

  std::optional<vm::Substitute> substitute_for(vm::Thread& thread, const vm::Method& caller, uint32_t bci,
                                               const vm::Method& callee) override {
    return options_.judges_methods() ? streams_.substitute_for(thread, caller, bci, callee) : std::nullopt;
  }

  // The ranking of hot loops, at exit, reads the code of every method that it has seen. A ReferenceRun may outlive its
  // loop.
  bool try_forget_condemned() override try {
    if (options_.shows_statistics || cross_check_ || forgetting_ != Forgetting::No) return false;
    const std::scoped_lock lock(mutex_);
    std::erase_if(excluded_, [](const vm::Method* method) { return is_condemned(*method); });
    bool has_sites = streams_.has_condemned_sites() || submitted_.has_condemned_sites();
    bool has_launched = false;
    for (const std::unique_ptr<JudgedMethod>& entry : entries_) {
      if (!is_condemned(entry->method)) continue;
      has_sites = true;
      has_launched |= may_have_launched(entry->record);
    }
    if (!has_sites) return true;
    if (jobs_of_condemned_.expired()) jobs_of_condemned_ = background_jobs.begin();
    if (has_launched) launches_of_condemned_ = logged_launches.begin();
    forgetting_ = Forgetting::Waiting;
    return false;
  } catch (const std::bad_alloc&) {
    return false;
  }

  void shut_down() override {
    close_devices();
    if (cross_check_) cross_check_->log_summary();
    files_.write(report());
    timeline::close();
    if (options_.shows_statistics) write_text(stderr, statistics().table() + rank_hot_loops());
  }

  Report report() const override {
    Report report;
    const cuda::DeviceInfo* info = gpu_ ? gpu_->known_info() : nullptr;
    for (Gpu* const gpu : made_devices()) {
      if (info == nullptr && gpu->is_open()) info = gpu->info();
      report.bytes_to_device += gpu->bytes_to_device();
      report.bytes_to_host += gpu->bytes_to_host();
    }
    if (info != nullptr) {
      report.device = info->name;
      report.device_ordinal = info->ordinal;
    }
    if (cross_check_) report.verification = cross_check_->score();
    const std::scoped_lock lock(mutex_);
    for (const std::unique_ptr<JudgedMethod>& entry : entries_) {
      if (std::optional<Decision> decision = entry->record.decision()) report.methods.push_back(*std::move(decision));
    }
    for (const auto& [title, decision] : unloaded_decisions_) report.methods.push_back(decision);
    return report;
  }

 private:
  enum class Forgetting : uint8_t { No, Waiting, Destroying };

  // Sites call the driver as they go, which a collection must not wait for. So it falls to the next class to be linked.
  void destroy_condemned_sites(vm::Thread& thread) {
    std::unique_lock lock(mutex_);
    if (!launches_of_condemned_.expired()) {
      lock.unlock();
      empty_launch_logs(thread);
      lock.lock();
    }
    const bool is_in_use = !jobs_of_condemned_.expired() || !launches_of_condemned_.expired();
    if (forgetting_ != Forgetting::Waiting || is_in_use) return;
    forgetting_ = Forgetting::Destroying;
    const auto finish = [](Cache* self) { self->forgetting_ = Forgetting::No; };
    const std::unique_ptr<Cache, decltype(finish)> guard(this, finish);
    struct Sites {
      std::list<std::unique_ptr<JudgedMethod>> entries;
      std::list<StreamSite> streams;
      std::shared_ptr<void> submitted;
    };
    auto dead = std::make_unique<Sites>();
    dead->submitted = submitted_.take_condemned_sites();
    dead->streams = streams_.take_condemned_sites();
    dead->entries = take_condemned(entries_, [](const auto& entry) -> const vm::Method& { return entry->method; });
    std::erase_if(by_method_, [](const auto& each) { return is_condemned(*each.first); });
    for (const std::unique_ptr<JudgedMethod>& entry : dead->entries) keep_decision(entry->record);
    lock.unlock();

    const vm::SafeRegion region(thread);
    std::deque<Gpu::Scope> scopes;
    for (Gpu* const gpu : made_devices()) {
      if (!gpu->is_open()) continue;
      gpu->residency().drain();
      // The driver is gone, or the process is ending.
      if (!scopes.emplace_back(*gpu)) std::ignore = dead.release();
    }
    if (dead == nullptr) return;
    kDetails.log(LogLevel::Debug, "dead classes give back the sites of {} methods and {} streams", dead->entries.size(),
                 dead->streams.size());
    dead.reset();
  }

  // Methods of one name share a line of the report once they are dead.
  void keep_decision(const MethodRecord& record) {
    const std::optional<Decision> decision = record.decision();
    if (!decision) return;
    const auto [kept, is_first] = unloaded_decisions_.try_emplace(record.title(), *decision);
    if (!is_first) kept->second.counters += decision->counters;
  }

  // It starts the driver, and waits for it.
  bool has_device() const { return gpu_ && gpu_->info() != nullptr; }

  Targets targets() const {
    Gpu* const gpu = gpu_ && gpu_->usable() ? gpu_ : nullptr;
    return {gpu, cores_.get(), files_, options_.min_work, options_.is_repeatable(), cross_check_.get()};
  }

  StreamHost stream_host() {
    StreamHost host = {targets(), [this](const vm::Method& method) -> MethodRecord& { return record_of(method); }};
    if (options_.immediate_streams) host.targets.min_work = 0;
    host.targets.is_repeatable |= options_.immediate_streams;
    return host;
  }

  // Whoever submits a kernel has chosen the device, so no cost model is asked.
  Targets targets_for_submissions(Gpu* gpu) {
    std::call_once(has_spare_cores_, [&] { spare_cores_ = options_.gpu ? nullptr : open_cores(options_); });
    Targets chosen = targets();
    chosen.gpu = gpu;
    if (!options_.gpu) chosen.cores = spare_cores_.get();
    if (gpu != nullptr) chosen.min_work = options_.min_work.value_or(kFewestSubmittedPoints);
    chosen.is_repeatable |= gpu != nullptr;
    return chosen;
  }

  // The method has been called, so if it has no entry it needs no verdict of its own.
  MethodRecord& record_of(const vm::Method& method) {
    const std::scoped_lock lock(mutex_);
    JudgedMethod*& entry = by_method_[&method];
    if (entry == nullptr) {
      entry = entries_.emplace_back(std::make_unique<JudgedMethod>(method, std::nullopt)).get();
    }
    return entry->record;
  }

  // Null if the method gets no verdict. Threads that race each judge it, outside the lock, and the first is kept.
  JudgedMethod* entry_of(vm::Thread& thread, const vm::Method& method) {
    if (const std::scoped_lock lock(mutex_); by_method_.contains(&method)) return by_method_.at(&method);
    const analyzer::MethodAnnotations annotations = annotations_of(method);
    if (annotations.excluded) note_exclusion(method, *annotations.excluded);
    std::unique_ptr<JudgedMethod> entry =
        judge_method(thread, method, annotations, targets(), options_.print_decisions);
    if (entry == nullptr) return nullptr;

    std::unique_lock lock(mutex_);
    const auto [place, first] = by_method_.emplace(&method, entry.get());
    JudgedMethod* const kept = place->second;
    if (first) entries_.push_back(std::move(entry));
    lock.unlock();
    if (!first) return kept;
    announce(kept->record);
    for (const std::string& remark : annotations.remarks) {
      kDecisions.log(LogLevel::Info, "gpu hint: {} -> {}", kept->record.title(), remark);
    }
    return kept;
  }

  void announce(const MethodRecord& record) const {
    record.announce();
    if (!files_.dumps_ptx() || record.eligible() == nullptr || has_device()) return;
    // Nothing will ever be compiled, so this is the moment to show what would be.
    for (const analyzer::Nest& nest : record.eligible()->nests) {
      if (nest.enclosed || nest.plans[0].is_wavefront || nest.plans[0].is_time_loop) continue;
      for (const analyzer::KernelPlan& plan : analyzer::kernels_of(nest.plans[0])) {
        if (const Result<ptx::Kernel> kernel = ptx::emit_kernel(plan, record.short_title())) files_.write(*kernel);
      }
    }
  }

  std::string rank_hot_loops() const {
    return hot_loops_.ranking(!targets().is_empty(), [this](const vm::Method& method) -> const JudgedMethod* {
      const std::scoped_lock lock(mutex_);
      return by_method_.contains(&method) ? by_method_.at(&method) : nullptr;
    });
  }

  void note_exclusion(const vm::Method& method, std::string_view reason) {
    if (const std::scoped_lock lock(mutex_); !excluded_.insert(&method).second) return;
    kDetails.log(LogLevel::Debug, "blacklisted by @GpuExclude class={:?} method={} reason={:?}",
                 to_standard_utf8(method.holder->java_name()), method.index, to_standard_utf8(reason));
  }

  // Without a device the methods are still judged, so that the decisions are the same.
  void warm_up(vm::Thread& thread, const vm::Class& klass, int32_t requested) {
    const bool compiles = [&] {
      const vm::SafeRegion region(thread);
      return gpu_ && Gpu::Scope(*gpu_);
    }();
    int methods = 0;
    int kernels = 0;
    int compiled = 0;
    for (const vm::Method& method : klass.methods) {
      if (is_initializer(method)) continue;
      ++methods;
      if (!annotations_of(method).kernel) continue;
      ++kernels;
      JudgedMethod* const entry = compiled < requested ? entry_of(thread, method) : nullptr;
      const vm::SafeRegion region(thread);
      // What a flattened loop compiles to depends on the objects that it will find.
      compiled += entry != nullptr && entry->record.eligible() != nullptr && entry->sites.lazy.empty() &&
                  std::ranges::all_of(entry->sites.plain, &NestSite::warm_up);
    }
    const std::string name = to_standard_utf8(klass.java_name());
    if (compiles) {
      kDecisions.log(LogLevel::Info, "gpu warmup: {} -> {}/{} eligible methods compiled (considered {} of {})", name,
                     compiled, requested, kernels, methods);
    } else {
      kDecisions.log(LogLevel::Info, "gpu warmup: {} requested but no device available; skipping", name);
    }
  }

  const Options options_;
  const OutputFiles files_;
  Gpu* const gpu_;                      // Null without --gpu.
  const std::unique_ptr<Cores> cores_;  // Null if there is no compiler either.
  const std::unique_ptr<CrossCheck> cross_check_;
  HotLoops hot_loops_;
  StreamInterception streams_{stream_host()};
  std::once_flag has_spare_cores_;
  std::unique_ptr<Cores> spare_cores_;  // For submissions without --gpu.
  SubmittedLoops submitted_{{[this](Gpu* gpu) { return targets_for_submissions(gpu); },
                             [this](const vm::Method& method) -> MethodRecord& { return record_of(method); }}};

  mutable std::mutex mutex_;
  std::list<std::unique_ptr<JudgedMethod>> entries_;
  std::unordered_map<const vm::Method*, JudgedMethod*> by_method_;
  std::unordered_set<const vm::Method*> excluded_;
  std::map<std::string, Decision> unloaded_decisions_;  // By title.
  std::atomic<Forgetting> forgetting_ = Forgetting::No;
  GracePeriods::Period jobs_of_condemned_;
  GracePeriods::Period launches_of_condemned_;
};

}  // namespace

Result<std::unique_ptr<OffloadCache>> create_offload_cache(const Options& options) {
  OutputFiles files = CRATON_TRY_VALUE(OutputFiles::create(options));
  CRATON_TRY(timeline::open(files.trace_file()));
  directives() = options.directives;
  register_async_natives();
  if (options.print_decisions) raise_log_level(kDecisions, LogLevel::Info);
  return std::unique_ptr<OffloadCache>(std::make_unique<Cache>(options, std::move(files)));
}

}  // namespace craton::offload
