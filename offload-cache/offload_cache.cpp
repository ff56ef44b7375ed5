#include "offload-cache/offload_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "classfile/modified_utf8.hpp"
#include "classfile/names.hpp"
#include "cpu-jit/engine.hpp"
#include "offload-cache/cross_check.hpp"
#include "offload-cache/loggers.hpp"
#include "offload-cache/nest_site.hpp"
#include "ptx-emitter/emitter.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

using classfile::to_standard_utf8;

bool is_initializer(const vm::Method& method) {
  return method.name == classfile::kConstructorName || method.name == classfile::kInitializerName;
}

analyzer::MethodAnnotations annotations_of(const vm::Method& method) {
  return analyzer::read_method_annotations(*method.holder->file, *method.info);
}

std::unique_ptr<Gpu> open_gpu(const Options& options) {
  if (!options.gpu) return nullptr;
  cuda::Result<std::unique_ptr<Gpu>> gpu = Gpu::open(options.device, !options.report_file.empty());
  if (gpu) return *std::move(gpu);
  kDecisions.log(LogLevel::Warn, "no GPU is available, so all loops run on the CPU: {}", gpu.error().message);
  return nullptr;
}

std::unique_ptr<Cores> open_cores(const Options& options) {
  if (!options.gpu || !options.use_cores || !jit::has_plugin()) return nullptr;
  return std::make_unique<Cores>(options);
}

class Cache final : public OffloadCache {
 public:
  Cache(const Options& options, OutputFiles files)
      : options_(options),
        files_(std::move(files)),
        gpu_(open_gpu(options)),
        cores_(open_cores(options)),
        cross_check_(options.verify ? std::make_unique<CrossCheck>() : nullptr) {}

  void class_linked(vm::Thread& thread, const vm::Class& klass) override {
    if (!options_.gpu) return;
    if (cross_check_) cross_check_->note_program_start();
    const int32_t requested = analyzer::read_warmup(*klass.file).value_or(0);
    if (requested <= 0) return;
    const vm::SafeRegion region(thread);
    warm_up(klass, requested);
  }

  std::vector<vm::LoopSite*> loops_of(vm::Thread& thread, const vm::Method& method) override {
    const vm::SafeRegion region(thread);
    std::vector<vm::LoopSite*> sites;
    if (Entry* entry = entry_of(method)) {
      for (NestSite& site : entry->sites) sites.push_back(&site);
    }
    return sites;
  }

  void shut_down() override {
    if (gpu_) gpu_->close();
    if (cross_check_) cross_check_->log_summary();
    files_.write(report());
  }

  Report report() const override {
    Report report;
    if (gpu_) report = {gpu_->device().info().name, gpu_->bytes_to_device, gpu_->bytes_to_host, {}};
    if (cross_check_) report.verification = cross_check_->score();
    const std::scoped_lock lock(mutex_);
    for (const std::unique_ptr<Entry>& entry : entries_) report.methods.push_back(entry->record.decision());
    return report;
  }

 private:
  struct Entry {
    Entry(const vm::Method& method, analyzer::Verdict verdict, analyzer::LaunchHints hints)
        : record(method, std::move(verdict), hints) {}

    MethodRecord record;
    std::deque<NestSite> sites;  // None if there is nowhere to run them.
  };

  // Null if the method gets no verdict. Threads that race each judge it, outside the lock, and the first is kept.
  Entry* entry_of(const vm::Method& method) {
    if (const std::scoped_lock lock(mutex_); by_method_.contains(&method)) return by_method_.at(&method);
    const analyzer::MethodAnnotations annotations = annotations_of(method);
    if (annotations.excluded) note_exclusion(method, *annotations.excluded);
    std::optional<analyzer::Verdict> verdict = analyzer::judge(*method.holder->file, *method.info, annotations);
    if (!verdict) return nullptr;
    auto entry = std::make_unique<Entry>(method, *std::move(verdict), annotations.launch);
    if (const analyzer::Eligible* eligible = entry->record.eligible(); eligible != nullptr && (gpu_ || cores_)) {
      for (const analyzer::Nest& nest : eligible->nests) {
        entry->sites.emplace_back(Targets{gpu_.get(), cores_.get(), files_, options_.min_work, cross_check_.get()},
                                  entry->record, nest);
      }
    }

    std::unique_lock lock(mutex_);
    const auto [place, first] = by_method_.emplace(&method, entry.get());
    Entry* const kept = place->second;
    if (first) entries_.push_back(std::move(entry));
    lock.unlock();
    if (first) announce(kept->record);
    return kept;
  }

  void announce(const MethodRecord& record) const {
    kDecisions.log(LogLevel::Info, "gpu offload: {} -> {}", record.title(), record.detail());
    if (gpu_ || !files_.dumps_ptx() || record.eligible() == nullptr) return;
    // Nothing will ever be compiled, so this is the moment to show what would be.
    for (const analyzer::Nest& nest : record.eligible()->nests) {
      if (nest.enclosed) continue;
      if (const Result<ptx::Kernel> kernel = ptx::emit_kernel(nest.plans[0], record.short_title())) {
        files_.write(*kernel);
      }
    }
  }

  void note_exclusion(const vm::Method& method, std::string_view reason) {
    if (const std::scoped_lock lock(mutex_); !excluded_.insert(&method).second) return;
    kDetails.log(LogLevel::Debug, "blacklisted by @GpuExclude class={:?} method={} reason={:?}",
                 to_standard_utf8(method.holder->java_name()), method.index, to_standard_utf8(reason));
  }

  // Without a device the methods are still judged, so that the decisions are the same.
  void warm_up(const vm::Class& klass, int32_t requested) {
    int methods = 0;
    int kernels = 0;
    int compiled = 0;
    for (const vm::Method& method : klass.methods) {
      if (is_initializer(method)) continue;
      ++methods;
      if (!annotations_of(method).kernel) continue;
      ++kernels;
      Entry* const entry = compiled < requested ? entry_of(method) : nullptr;
      compiled += entry != nullptr && entry->record.eligible() != nullptr &&
                  std::ranges::all_of(entry->sites, &NestSite::warm_up);
    }
    const std::string name = to_standard_utf8(klass.java_name());
    if (gpu_) {
      kDecisions.log(LogLevel::Info, "gpu warmup: {} -> {}/{} eligible methods compiled (considered {} of {})", name,
                     compiled, requested, kernels, methods);
    } else {
      kDecisions.log(LogLevel::Info, "gpu warmup: {} requested but no device available; skipping", name);
    }
  }

  const Options options_;
  const OutputFiles files_;
  const std::unique_ptr<Gpu> gpu_;      // Null if there is none.
  const std::unique_ptr<Cores> cores_;  // Likewise.
  const std::unique_ptr<CrossCheck> cross_check_;

  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Entry>> entries_;
  std::unordered_map<const vm::Method*, Entry*> by_method_;
  std::unordered_set<const vm::Method*> excluded_;
};

}  // namespace

Result<std::unique_ptr<OffloadCache>> create_offload_cache(const Options& options) {
  Result<OutputFiles> files = OutputFiles::create(options);
  if (!files) return files.error();
  if (options.print_decisions) raise_log_level(kDecisions, LogLevel::Info);
  if (options.admit == Admit::Auto) {
    kDecisions.log(LogLevel::Warn, "--gpu-admit auto is not implemented yet; the strict rules apply");
  }
  return std::unique_ptr<OffloadCache>(std::make_unique<Cache>(options, *std::move(files)));
}

}  // namespace craton::offload
