#include "offload-cache/sites/loop_analysis.hpp"

#include <chrono>

#include "offload-cache/kernels/background.hpp"
#include "offload-cache/objects/object_graph.hpp"
#include "offload-cache/objects/vm_world.hpp"
#include "offload-cache/observe/clock.hpp"
#include "vm/loader/loader.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::offload {
namespace {

// It has a thread of its own, since a compile may take far longer.
Background& planner() {
  static Background& background = *new Background("craton-analysis");
  return background;
}

// Plans name the classes of the objects that they were made for, so the site's own class keeps those alive.
class KeepingInspector final : public analyzer::Inspector {
 public:
  KeepingInspector(ObjectGraph& graph, const vm::Class& owner) : graph_(graph), owner_(owner) {}

  analyzer::Inspection inspect(const analyzer::HeapPlan& heap_plan, analyzer::PathId path) override {
    analyzer::Inspection inspection = graph_.inspect(heap_plan, path);
    for (const analyzer::ClassId id : inspection.classes) {
      vm::Object* const loader = class_of(id).mortal_loader;
      if (loader != nullptr && loader != owner_.mortal_loader) vm::Loader::keeper_of(owner_).retain({&loader, 1});
    }
    return inspection;
  }
  uint64_t inspect_scalar(const analyzer::HeapPlan& heap_plan, analyzer::InputId input) override {
    return graph_.inspect_scalar(heap_plan, input);
  }
  Readiness readiness_of(analyzer::ClassId klass) override { return graph_.readiness_of(klass); }

 private:
  ObjectGraph& graph_;
  const vm::Class& owner_;
};

analyzer::FlatNest plan(analyzer::FlatDraft draft, std::atomic<int64_t>& nanos) {
  const int64_t began = now_nanos();
  jit::LinkedWorld world;
  analyzer::FlatNest flat = std::move(draft).plan(world);
  nanos += now_nanos() - began;
  return flat;
}

}  // namespace

analyzer::FlatDraft LoopAnalysis::draft(vm::Thread& thread, const MethodLoop& loop, const vm::Slot* slots,
                                        const std::vector<std::string>& transposed_rows) {
  const int64_t began = now_nanos();
  VmWorld world(thread);
  ObjectGraph graph(thread, slots);
  KeepingInspector inspector(graph, loop.owner);
  analyzer::FlatDraft made(world, &inspector, {id_of(*loop.method.holder), loop.method.info}, *loop.body, loop.id,
                           loop.hints, transposed_rows);
  *nanos_ += now_nanos() - began;
  return made;
}

void LoopAnalysis::begin(analyzer::FlatDraft draft, const MethodLoop& loop) {
  const bool is_rejected = draft.is_rejected();
  const auto task = std::make_shared<std::packaged_task<analyzer::FlatNest()>>(
      [draft = std::move(draft), body = loop.body, nanos = nanos_]() mutable {
        return plan(std::move(draft), *nanos);
      });
  std::future<analyzer::FlatNest> job = task->get_future();
  is_rejected ? (*task)() : planner().post([task] { (*task)(); });
  job_ = std::move(job);
}

std::optional<analyzer::FlatNest> LoopAnalysis::advance(vm::Thread& thread, const MethodLoop& loop,
                                                        const vm::Slot* slots, std::optional<double> patience) {
  if (!patience) {
    analyzer::FlatNest flat = plan(draft(thread, loop, slots, {}), *nanos_);
    if (flat.rows_to_transpose.empty() || !may_transpose_) return flat;
    return plan(draft(thread, loop, slots, flat.rows_to_transpose), *nanos_);
  }
  if (is_in_use_.exchange(true)) return std::nullopt;
  const auto release = [](LoopAnalysis* self) {
    self->is_under_way_ = self->job_.valid();
    self->is_in_use_ = false;
  };
  const std::unique_ptr<LoopAnalysis, decltype(release)> lock(this, release);
  is_under_way_ = true;
  for (std::vector<std::string> transposed_rows;;) {
    if (!job_.valid()) {
      begin(draft(thread, loop, slots, transposed_rows), loop);
      const vm::SafeRegion region(thread);
      job_.wait_for(std::chrono::duration<double, std::nano>(*patience));
    }
    if (job_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return std::nullopt;
    analyzer::FlatNest flat = job_.get();
    if (flat.rows_to_transpose.empty() || !may_transpose_) return flat;
    transposed_rows = std::move(flat.rows_to_transpose);
  }
}

}  // namespace craton::offload
