#include "offload-cache/sites/flat_site.hpp"

#include <algorithm>

#include "cpu-jit/methods/front/linked_world.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/verify/reference_run.hpp"
#include "vm/loader/redefinition.hpp"

namespace craton::offload {
namespace {

using Readiness = analyzer::Inspector::Readiness;

// How many variants may be made in the hope that the CPU has since linked what the last one could not.
constexpr size_t kMostRelinks = 3;
// A thread waits for a plan this long, or for as long as an iteration takes, and then goes on in place.
constexpr double kLeastPatience = 1e6;

}  // namespace

struct FlatSite::Variant {
  analyzer::FlatNest flat;
  std::optional<NestRunner> runner = {};  // None if it is rejected.
  std::vector<analyzer::FrameInput> grid_inputs = {};
  std::atomic<bool> is_published = false;
  std::atomic<bool> is_superseded = false;
  std::atomic<uint32_t> redefinitions_seen = 0;

  // An iteration on the CPU may load or initialise what it lacks.
  bool is_provisional() const { return !flat.heap_plan.awaited.empty() || flat.heap_plan.has_unlinked; }
  bool calls_obsolete_code() {
    const uint32_t count = vm::redefinition_count();
    if (count == redefinitions_seen.load(std::memory_order_relaxed)) return false;
    const auto is_obsolete = [](const ir::Method& callee) { return jit::method_of(callee).is_obsolete(); };
    if (std::ranges::any_of(flat.heap_plan.callees, is_obsolete)) return true;
    redefinitions_seen.store(count, std::memory_order_relaxed);
    return false;
  }
  bool transposes() const { return std::ranges::any_of(flat.heap_plan.inputs, &analyzer::Input::is_transposed); }
};

FlatSite::FlatSite(const Targets& targets, MethodRecord& record, MethodLoop loop, Listener listener, std::string where)
    : targets_(targets),
      record_(record),
      loop_(std::move(loop)),
      listener_(std::move(listener)),
      where_(std::move(where)) {}

FlatSite::~FlatSite() = default;

Outcome FlatSite::run(vm::Thread& thread, vm::Slot* slots, SiteCall& call) {
  if (const std::optional<Outcome> answer = ReferenceRun::intercept(this, thread, slots, call.is_resumed))
    return *answer;
  const size_t count = count_.load(std::memory_order_acquire);
  for (size_t i = count; i-- > 0;) {
    if (variants_[i]->is_superseded) continue;
    if (const std::optional<Outcome> outcome = try_variant(thread, *variants_[i], slots, call)) return *outcome;
  }
  Variant* made = nullptr;
  if (count < kMostVariants) {
    const bool can_go_on = call.governor != nullptr && call.is_in_loop;
    std::optional<analyzer::FlatNest> flat = analysis_.advance(
        thread, loop_, slots,
        can_go_on ? std::optional(std::max(kLeastPatience, call.likely_nanos_of_trip)) : std::nullopt);
    if (!flat) {
      call.is_charged = false;
      // A long entry asks again after each iteration.
      const bool is_long = call.likely_nanos_of_trip * static_cast<double>(call.size) >= prices::kAnalysis;
      return is_long ? Outcome::Interrupted : Outcome::TooLight;
    }
    made = add_variant(*std::move(flat));
  }
  if (made == nullptr) {
    record_.count({.guard_failures = 1});
    return Outcome::Declined;
  }
  call.drop_uncharged_time();
  // One iteration on the CPU mostly loads and initialises the classes that the analysis lacked.
  if (made->is_provisional()) {
    made->is_superseded = made->flat.heap_plan.has_unlinked && count < kMostRelinks;
    return Outcome::Interrupted;
  }
  return try_variant(thread, *made, slots, call).value_or(Outcome::Declined);
}

bool FlatSite::may_still_run() const {
  const std::span made(variants_.data(), count_.load(std::memory_order_acquire));
  const auto may_run = [](const std::unique_ptr<Variant>& variant) {
    return !variant->is_published || (variant->runner && !variant->runner->is_retired());
  };
  return made.empty() || std::ranges::any_of(made, may_run);
}

const analyzer::Rejected* FlatSite::rejection() const {
  const size_t count = count_.load(std::memory_order_acquire);
  return count > 0 && !variants_[count - 1]->flat.nest ? &variants_[count - 1]->flat.nest.error() : nullptr;
}

FlatSite::Variant* FlatSite::add_variant(analyzer::FlatNest flat) {
  auto variant = std::make_unique<Variant>(std::move(flat));
  if (const Result<analyzer::Nest, analyzer::Rejected>& nest = variant->flat.nest) {
    variant->runner.emplace(targets_, record_, nest->plans, where_.empty() ? nest->where : where_);
    variant->grid_inputs = analyzer::grid_inputs(nest->plans.front());
  }
  const std::scoped_lock lock(mutex_);
  if (count_ == kMostVariants) return nullptr;
  Variant* const made = (variants_[count_] = std::move(variant)).get();
  count_.fetch_add(1, std::memory_order_release);
  return made;
}

void FlatSite::publish(Variant& variant) {
  if (variant.is_published || variant.is_published.exchange(true)) return;
  const Result<analyzer::Nest, analyzer::Rejected>& nest = variant.flat.nest;
  const analyzer::Verdict verdict = nest ? analyzer::Verdict(analyzer::Eligible{{*nest}}) : nest.error();
  kDetails.log(LogLevel::Debug, "{} is specialised: {}", record_.title(), analyzer::describe(verdict));
  if (listener_) return listener_(verdict);
  record_.revise(verdict);
}

std::optional<Outcome> FlatSite::try_variant(vm::Thread& thread, Variant& variant, vm::Slot* slots, SiteCall& call) {
  if (variant.calls_obsolete_code()) {
    variant.is_superseded = variant.is_published = true;
    return std::nullopt;
  }
  if (call.is_resumed && variant.runner && variant.runner->leaves_next_to_cpu()) return Outcome::Interrupted;
  const analyzer::HeapPlan& heap_plan = variant.flat.heap_plan;
  ThreadPool* const pool = targets_.cores != nullptr ? &targets_.cores->pool : nullptr;
  const Residency* const residency =
      targets_.gpu != nullptr && targets_.gpu->usable() ? &targets_.gpu->residency() : nullptr;
  // They outlive this call if a ReferenceRun adopts them.
  const auto columns = std::make_shared<Columns>(thread, slots, heap_plan, pool, residency);
  ObjectGraph& graph = columns->graph();
  const auto is_usable = [&](analyzer::ClassId klass) { return graph.readiness_of(klass) != Readiness::Uninitialized; };
  if (count_ < kMostVariants && std::ranges::any_of(heap_plan.awaited, is_usable)) {
    variant.is_superseded = variant.is_published = true;
    return std::nullopt;
  }
  if (!std::ranges::all_of(heap_plan.borrowed, is_usable) || !graph.meets_expectations(false)) return std::nullopt;
  publish(variant);
  if (!variant.runner) return graph.meets_expectations(true) ? std::optional(Outcome::Declined) : std::nullopt;
  if (variant.runner->is_retired()) return Outcome::Declined;

  // Tables take a while to go through, so the count of iterations comes first.
  for (const analyzer::FrameInput& input : variant.grid_inputs) columns->prepare(input.slot);
  if (!call.is_resumed) {
    const int64_t points = variant.runner->count_points(columns->frame());
    const double inspection = prices::kInspectedObject * static_cast<double>(graph.least_positions());
    if (!variant.runner->is_large(points) || !variant.runner->may_repay(points, inspection, call)) {
      return Outcome::TooLight;
    }
  }
  if (!graph.meets_expectations(true)) return std::nullopt;
  if (!columns->prepare_all()) {
    kDetails.log(LogLevel::Debug, "{} reaches too many objects to copy", record_.title());
    record_.count({.guard_failures = 1});
    variant.runner->stats().add_fallback(causes::kLargeCopies, call.lap());
    return Outcome::Declined;
  }
  const Outcome outcome = variant.runner->run(thread, columns->frame(), columns.get(), call);
  ReferenceRun::adopt(this, columns);
  NestStats& stats = variant.runner->stats();
  const ScopedTimer timer(stats.copy_nanos, stats.is_shown() && call.has_launched);
  columns->finish(thread, slots);
  // A transposed copy cannot be made in blocks. The same loop may do without one, which is far better than in place.
  if (call.lacks_memory && count_ < kMostVariants && variant.transposes()) {
    analysis_.forbid_transposing();
    variant.is_superseded = true;
    if (outcome == Outcome::TooLight && call.is_in_loop) return Outcome::Interrupted;
  }
  return outcome;
}

}  // namespace craton::offload
