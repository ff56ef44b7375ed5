#include "offload-cache/api/streams/stream_site.hpp"

#include <algorithm>

#include "ir/build/builder.hpp"
#include "offload-cache/config/directives.hpp"
#include "vm/jdk/known.hpp"

namespace craton::offload {
namespace {

constexpr std::string_view kJob = "java/util/stream/OffloadJob";
constinit const vm::KnownMethod kLoop{kJob, "loop"};
constinit const vm::KnownField<bool> kIsTentative{kJob, "isTentative"};
constinit const vm::KnownField<bool> kCompensatesSums{kJob, "compensatesSums"};

// The frame of OffloadJob.loop.
enum Local : uint8_t { Job, Unit, End };

// What the report has had of this thread's latest stream.
thread_local Counters counted;

}  // namespace

StreamSite::StreamSite(const StreamHost& host, const vm::Method& owner, const vm::Method& caller, uint32_t bci)
    : host_(host), owner_(owner), caller_(caller), bci_(bci) {}

Outcome StreamSite::run(vm::Thread& thread, vm::Object* job, int32_t& unit, int32_t end, bool continues) {
  Loop& loop = loop_for(job);
  // With no units it is asked for a verdict, which must not depend on the clock.
  SiteCall call(host_.targets.is_governed() && end > 0 ? &loop.governor : nullptr, end, unit > 0);
  if (call.governor != nullptr && unit == 0 && !loop.governor.admits(end, call.began())) {
    return Outcome::TooLight;
  }
  std::vector<vm::Slot> slots(kLoop->frame_slots);
  slots[Job] = vm::Slot::of(job);  // The native method's own frame keeps it alive.
  slots[Unit] = vm::Slot::of(unit);
  slots[End] = vm::Slot::of(end);
  if (!continues) counted = {};
  const MethodRecord::Slice slice(counted);
  const Outcome outcome = loop.run(thread, slots.data(), call);
  call.end();
  unit = slots[Unit].as<int32_t>();
  return outcome;
}

void StreamSite::note_outcome(int64_t size, bool has_gained) {
  // To be refused costs a long stream more, and fewer refusals add up to its compile.
  constexpr int kLog2OfLongStream = 14;
  latest_size_ = size;
  const std::optional<uint64_t> min_work = host_.targets.min_work;
  const bool is_forced = min_work && !host_.targets.is_empty() && static_cast<uint64_t>(size) >= *min_work;
  if (has_gained || is_forced) return backoff_.forgive();
  backoff_.lose(static_cast<double>(1 + (size >> kLog2OfLongStream)), calls_);
}

StreamSite::Loop& StreamSite::loop_for(vm::Object* job) {
  const vm::Method& loop = *kLoop;
  const bool is_tentative = kIsTentative.get(job);
  const std::pair key(&job->klass(), is_tentative);
  const std::scoped_lock lock(mutex_);
  if (const auto known = loops_.find(key); known != loops_.end()) return known->second;

  // The Java side has compared the threshold with the number of elements, of which a unit may have many.
  Targets targets = host_.targets;
  if (targets.min_work) targets.min_work = 0;
  targets.has_java_pool = true;
  const auto body = std::make_shared<const ir::Body>(*ir::build_function(loop.file(), *loop.info));
  analyzer::Hints hints = annotations_of(owner_).hints;
  hints.compensates_sums = kCompensatesSums.get(job);
  const auto on_verdict = [this, is_tentative](const analyzer::Verdict& verdict) {
    if (!is_tentative || std::holds_alternative<analyzer::Eligible>(verdict)) publish(verdict);
  };
  const MethodLoop job_loop = {loop, body, 0, hints, *caller_.holder};
  return loops_.try_emplace(key, targets, host_.record_of(owner_), job_loop, on_verdict, source().where(bci_))
      .first->second;
}

std::optional<analyzer::StreamVerdict> StreamSite::verdict_from_bytecode() const {
  const std::vector<analyzer::StreamVerdict> verdicts = analyzer::judge_streams(caller_.file(), *caller_.info);
  const auto own = std::ranges::find(verdicts, bci_, &analyzer::StreamVerdict::bci);
  return own != verdicts.end() ? std::optional(*own) : std::nullopt;
}

void StreamSite::publish(const analyzer::Verdict& verdict) {
  analyzer::StreamVerdict own = {bci_, source().where(bci_), {}, {}};
  if (const auto* rejected = std::get_if<analyzer::Rejected>(&verdict)) {
    own.rejected = analyzer::in_terms_of_stream(*rejected, own.where);
  } else if (const std::optional<analyzer::StreamVerdict> known = verdict_from_bytecode()) {
    own.pipeline = known->pipeline;
  }
  announce(own);
}

void StreamSite::reject_stage(std::string_view name) {
  if (!has_rejected_stage_.exchange(true)) reject(analyzer::reject_stage(source(), bci_, name));
}

void StreamSite::reject_source(std::string_view name) {
  if (!has_rejected_source_.exchange(true)) reject(analyzer::reject_source(source(), bci_, name));
}

// The bytecode has the programmer's names for things, where the objects have only the JDK's.
void StreamSite::reject(const analyzer::Rejected& rejected) {
  const std::optional<analyzer::StreamVerdict> known = verdict_from_bytecode();
  publish(known && known->rejected ? *known->rejected : rejected);
}

void StreamSite::reject_terminal() {
  if (const std::optional<analyzer::StreamVerdict> known = verdict_from_bytecode()) announce(*known);
}

void StreamSite::announce(const analyzer::StreamVerdict& verdict) {
  const std::string detail = analyzer::describe(verdict);
  if (const std::scoped_lock lock(mutex_); !announced_.insert(detail).second) return;
  host_.record_of(owner_).add_stream(detail, verdict.rejected ? name_of(verdict.rejected->reason) : "");
}

}  // namespace craton::offload
