#include "offload-cache/api/async/submitted_loops.hpp"

#include <algorithm>
#include <deque>
#include <map>

#include "analyzer/admit/judge.hpp"
#include "analyzer/admit/rules.hpp"
#include "analyzer/explain/source.hpp"
#include "classfile/bytecode.hpp"
#include "offload-cache/config/directives.hpp"
#include "offload-cache/sites/condemned.hpp"
#include "offload-cache/sites/method_sites.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// The call to a site is dear in a short loop. One that has been of no use is dropped before its method is compiled.
constexpr int64_t kFewestTripsOfLongEntry = 256;

// An annotation names its class by a descriptor, so it does not count.
bool names_api(const classfile::ConstantPool& pool) {
  for (size_t i = 1; i < pool.size(); ++i) {
    if (pool.tag(i) == classfile::Tag::Class && pool.class_name(i).starts_with(kAsyncPackage)) return true;
  }
  return false;
}

}  // namespace

// The counted loops of one method.
class SubmittedLoops::Kernel {
 public:
  Kernel(vm::Thread& thread, const Host& host, const vm::Method& method, analyzer::MethodAnnotations annotations,
         ir::Function fn, std::span<vm::LoopSite* const> usual)
      : host_(host), method_(method), annotations_(std::move(annotations)) {
    for (MethodLoop& loop : candidate_loops(method, std::move(fn), annotations_.hints)) {
      sites_.emplace_back(thread, *this, std::move(loop), usual);
    }
  }

  void put_sites_into(std::vector<vm::LoopSite*>& all) {
    for (Site& site : sites_) {
      const auto usual = std::ranges::find(all, site.header_bci, &vm::LoopSite::header_bci);
      (usual != all.end() ? *usual : all.emplace_back()) = &site;
    }
  }

 private:
  // Passes each entry on to the site that suits the thread.
  class Site final : public vm::LoopSite {
   public:
    Site(vm::Thread& thread, Kernel& kernel, MethodLoop method_loop, std::span<vm::LoopSite* const> usual)
        : loop(std::move(method_loop)), kernel_(kernel), probe_(thread, loop) {
      const ir::Loop& shape = loop.body->loops[loop.id];
      analyzer::Nest nest = analyzer::locate_nest(kernel.source(), loop.body->fn, shape);
      header_bci = nest.header_bci;
      latch_bcis = std::move(nest.latch_bcis);
      const auto same = std::ranges::find(usual, header_bci, &vm::LoopSite::header_bci);
      usual_ = same != usual.end() ? *same : nullptr;
      is_kept_ = kernel.annotations_.kernel && shape.parent == ir::kNoLoop;
    }

    bool enter(vm::Thread& thread, vm::Slot* slots, bool resumed) override {
      vm::LoopSite* site = usual_;
      if (served_stream.is_set) {
        was_submitted_.store(true, kRelaxed);
        site = kernel_.on(thread, served_stream.gpu).sites.at(header_bci);
      }
      if (!resumed && !is_kept_.load(kRelaxed) && !is_alive(usual_)) count_entry(slots);
      return is_alive(site) && site->enter(thread, slots, resumed);
    }

    const MethodLoop loop;

   private:
    static bool is_alive(const vm::LoopSite* site) { return site != nullptr && !site->has_given_up.load(kRelaxed); }

    void count_entry(const vm::Slot* slots) {
      if (probe_.trips(slots).value_or(0) >= kFewestTripsOfLongEntry || !short_entries_.lose(1)) return;
      if (was_submitted_ && kernel_.has_been_offloaded()) {
        is_kept_ = true;
      } else {
        give_up();
      }
    }

    Kernel& kernel_;
    const TripProbe probe_;
    vm::LoopSite* usual_;
    std::atomic<bool> is_kept_;
    std::atomic<bool> was_submitted_ = false;
    Backoff short_entries_{backoffs::kIdleEntries};
  };

  // What runs them on one device.
  struct Offloader {
    std::optional<analyzer::Verdict> verdict;
    MethodSites sites;
  };

  analyzer::Source source() const { return {method_.file(), *method_.info}; }

  bool has_been_offloaded() const {
    const std::optional<Decision> decision = host_.record_of(method_).decision();
    return decision && decision->counters.gpu_launches + decision->counters.cpu_parallel_runs > 0;
  }

  std::unique_ptr<Offloader> judge(const Targets& targets) const {
    auto made = std::make_unique<Offloader>();
    if (targets.is_empty()) return made;
    MethodRecord& record = host_.record_of(method_);
    if (analyzer::needs_flattening(method_.file(), *method_.info, annotations_)) {
      for (const Site& site : sites_) made->sites.lazy.emplace_back(targets, record, site.loop);
      return made;
    }
    made->verdict = analyzer::judge(method_.file(), *method_.info, annotations_);
    if (!made->verdict) return made;
    record.revise(*made->verdict);
    if (const auto* const eligible = std::get_if<analyzer::Eligible>(&*made->verdict)) {
      for (const analyzer::Nest& nest : eligible->nests) made->sites.plain.emplace_back(targets, record, nest);
    }
    return made;
  }

  // Threads that race each judge the method, outside the lock, and the first is kept.
  Offloader& on(vm::Thread& thread, Gpu* gpu) {
    if (const std::scoped_lock lock(mutex_); offloaders_.contains(gpu)) return *offloaders_.at(gpu);
    const vm::SafeRegion region(thread);
    std::unique_ptr<Offloader> made = judge(host_.targets_for(gpu));
    const std::scoped_lock lock(mutex_);
    return *offloaders_.try_emplace(gpu, std::move(made)).first->second;
  }

  const Host& host_;
  const vm::Method& method_;
  const analyzer::MethodAnnotations annotations_;
  std::deque<Site> sites_;
  std::mutex mutex_;
  std::map<const Gpu*, std::unique_ptr<Offloader>> offloaders_;
};

SubmittedLoops::SubmittedLoops(Host host) : host_(std::move(host)) {}

SubmittedLoops::~SubmittedLoops() = default;

void SubmittedLoops::note_class(const vm::Class& klass) {
  if (is_api_in_use_.load(kRelaxed)) return;
  if (analyzer::read_warmup(*klass.file) || names_api(klass.pool())) is_api_in_use_ = true;
}

std::vector<vm::LoopSite*> SubmittedLoops::add_sites(vm::Thread& thread, const vm::Method& method,
                                                     std::vector<vm::LoopSite*> usual) {
  if (!is_api_in_use_ || !classfile::check_instructions(method.info->code->bytecode)) return usual;
  if (!classfile::jumps_back(method.info->code->bytecode)) return usual;
  analyzer::MethodAnnotations annotations = annotations_of(method);
  if (annotations.excluded) return usual;
  annotations.hints.automatic = true;
  Result<ir::Function, analyzer::Rejected> fn = analyzer::admit_for_flattening({method.file(), *method.info});
  if (!fn) return usual;
  auto made = std::make_unique<Kernel>(thread, host_, method, std::move(annotations), *std::move(fn), usual);
  const std::scoped_lock lock(mutex_);
  kernels_.try_emplace(&method, std::move(made)).first->second->put_sites_into(usual);
  return usual;
}

bool SubmittedLoops::has_condemned_sites() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(kernels_, [](const auto& each) { return is_condemned(*each.first); });
}

std::shared_ptr<void> SubmittedLoops::take_condemned_sites() {
  const auto taken = std::make_shared<std::vector<std::unique_ptr<Kernel>>>();
  const std::scoped_lock lock(mutex_);
  taken->reserve(kernels_.size());
  for (auto& [method, kernel] : kernels_) {
    if (is_condemned(*method)) taken->push_back(std::move(kernel));
  }
  std::erase_if(kernels_, [](const auto& each) { return each.second == nullptr; });
  return taken;
}

}  // namespace craton::offload
