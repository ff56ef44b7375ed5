#include "offload-cache/explain/hot_loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <system_error>
#include <thread>

#include "analyzer/admit/judge.hpp"
#include "analyzer/admit/rules.hpp"
#include "analyzer/explain/source.hpp"
#include "classfile/modified_utf8.hpp"
#include "ir/build/builder.hpp"
#include "offload-cache/config/directives.hpp"
#include "offload-cache/observe/clock.hpp"
#include "offload-cache/observe/loggers.hpp"
#include "offload-cache/observe/statistics.hpp"
#include "support/service_thread.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/threads/registry.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

// Each sample makes compiled code leave for the interpreter, as a collection does.
constexpr std::chrono::milliseconds kInterval(10);
constexpr size_t kMostFrames = 32;
constexpr size_t kMostLoopsShown = 10;
constexpr int64_t kShareOfColdestShown = 100;

std::vector<vm::StackEntry> own_frames_of(const vm::Thread& thread) {
  std::vector<vm::StackEntry> frames;
  vm::StackWalk walk(thread);
  for (std::optional<vm::StackEntry> entry; frames.size() < kMostFrames && (entry = walk.next());) {
    const vm::Method& method = *entry->method;
    if (!method.holder->is_jdk && method.info != nullptr && method.info->code) frames.push_back(*entry);
  }
  return frames;
}

// No Java code can run any more, so a loop that needs flattening is not analysed now.
std::string explain_in_place(const vm::Method& method, const JudgedMethod* judged, bool has_targets,
                             uint32_t header_bci, const std::string& where) {
  const auto spell = [](const analyzer::Rejected& rejected) {
    return classfile::to_standard_utf8(Cause{rejected.cause, rejected.fix}.text());
  };
  const analyzer::Source source = {method.file(), *method.info};
  const analyzer::MethodAnnotations annotations = annotations_of(method);
  if (annotations.excluded) return causes::kExcluded.text();
  if (!has_targets) return causes::kNoTarget.text();
  if (judged == nullptr) return causes::kNotCounted.text();
  const NestStats& stats = statistics().stats_for(judged->record.short_title(), where);
  if (std::optional<std::string> cause = stats.explain_fallbacks()) return *std::move(cause);
  if (!analyzer::needs_flattening(source.owner, source.method, annotations)) {
    for (const analyzer::LoopVerdict& loop : analyzer::judge_each_loop(source.owner, source.method, annotations)) {
      const auto* const rejected = std::get_if<analyzer::Rejected>(&loop.verdict);
      if (loop.header_bci == header_bci && rejected != nullptr) return spell(*rejected);
    }
    return causes::kTooLittleWork.text();
  }
  if (const auto fn = analyzer::admit_for_flattening(source); !fn) return spell(fn.error());
  const auto site = std::ranges::find(judged->sites.lazy, header_bci, &LazySite::header_bci);
  if (site == judged->sites.lazy.end()) return causes::kNotCounted.text();
  return site->rejection() != nullptr ? spell(*site->rejection()) : causes::kTooLittleWork.text();
}

}  // namespace

HotLoops::MethodLoops::MethodLoops(const vm::Method& method) {
  const analyzer::Source source = {method.file(), *method.info};
  const Result<ir::Function> fn = ir::build_function(source.owner, source.method);
  if (!fn) return;
  const ir::Loops found(*fn, ir::Dominators(*fn));
  for (const ir::Loop& loop : found.all()) {
    const analyzer::Nest nest = analyzer::locate_nest(source, *fn, loop);
    loops.push_back({nest.header_bci, classfile::to_standard_utf8(nest.where), loop.parent});
  }
  for (ir::BlockId block = ir::kEntry + 1; block < fn->blocks.size(); ++block) {
    loop_from[ir::start_of(*fn, block)] = found.innermost(block);
  }
}

void HotLoops::start() try {
  std::call_once(started_, start_service_thread, "craton-sampler", [this] { serve(); });
} catch (const std::system_error& error) {
  kDetails.log(LogLevel::Debug, "cannot start the sampler's thread: {}", error.what());
}

void HotLoops::serve() try {
  vm::Thread& thread = vm::attach_bare_thread();
  for (int64_t last = now_nanos();;) {
    {
      const vm::SafeRegion region(thread);
      std::this_thread::sleep_for(kInterval);
    }
    const int64_t now = now_nanos();
    sample(thread, now - std::exchange(last, now));
  }
} catch (const std::bad_alloc&) {
  return;  // It was never attached.
}

// A thread in a safe region is waiting, or in native code, or in a kernel.
void HotLoops::sample(vm::Thread& thread, int64_t nanos) try {
  std::vector<vm::Thread*> running = vm::attached_threads();
  std::erase_if(running, [&](const vm::Thread* each) { return each == &thread || each->anchor != nullptr; });
  if (running.empty()) return;
  std::vector<std::vector<vm::StackEntry>> stacks;
  {
    const vm::StoppedWorld stopped(thread);
    for (const vm::Thread* each : vm::attached_threads()) {
      if (std::ranges::count(running, each) > 0) stacks.push_back(own_frames_of(*each));
    }
  }
  const vm::SafeRegion region(thread);
  for (const std::vector<vm::StackEntry>& stack : stacks) charge(stack, nanos);
} catch (const std::bad_alloc&) {
  return;
}

void HotLoops::charge(const std::vector<vm::StackEntry>& stack, int64_t nanos) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [method, bci] : stack) {
    MethodLoops& found = methods_.try_emplace(method, *method).first->second;
    const ir::LoopId loop = std::prev(found.loop_from.upper_bound(bci))->second;
    if (loop == ir::kNoLoop) continue;
    found.loops[loop].nanos += nanos;
    return;
  }
}

std::string HotLoops::ranking(bool has_targets, const FindJudged& find_judged) const {
  const auto explain = [&](const vm::Method& method, const MethodLoops::Loop& loop) {
    return explain_in_place(method, find_judged(method), has_targets, loop.header_bci, loop.where);
  };
  const std::scoped_lock lock(mutex_);
  std::multimap<int64_t, std::pair<const vm::Method*, const MethodLoops::Loop*>, std::greater<>> by_time;
  int64_t total = 0;
  for (const auto& [method, found] : methods_) {
    for (const MethodLoops::Loop& loop : found.loops) {
      if (loop.nanos > 0) by_time.emplace(loop.nanos, std::pair(method, &loop));
      total += loop.nanos;
    }
  }
  std::string text;
  for (const auto& [method, hot] : by_time | std::views::values | std::views::take(kMostLoopsShown)) {
    if (hot->nanos * kShareOfColdestShown < total) break;
    const std::string title =
        classfile::to_standard_utf8(fmt::format("{}.{}", method->holder->java_name(), method->name));
    std::string inner = explain(*method, *hot);
    text +=
        fmt::format("{:>9}  {} at {}: {}\n", spell_nanos(static_cast<double>(hot->nanos)), title, hot->where, inner);
    const std::vector<MethodLoops::Loop>& loops = methods_.at(method).loops;
    for (ir::LoopId id = hot->parent; id != ir::kNoLoop; id = loops[id].parent) {
      std::string outer = explain(*method, loops[id]);
      if (outer != inner) text += fmt::format("{:9}    in the loop at {}: {}\n", "", loops[id].where, outer);
      inner = std::move(outer);
    }
  }
  return text.empty() ? "" : fmt::format("\n{:>9}  {}\n{}", "in place", "hot loop: cause; fix", text);
}

}  // namespace craton::offload
