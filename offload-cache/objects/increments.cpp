#include "offload-cache/objects/increments.hpp"

#include <atomic>
#include <map>

#include "offload-cache/objects/vm_world.hpp"

namespace craton::offload {
namespace {

using analyzer::Input;

template <typename T>
void add(const Input& input, ObjectGraph::Members members, std::span<const T> sums) {
  const vm::Field* const field = input.field.info != nullptr ? &field_of(input.field) : nullptr;
  for (size_t i = 0; i < sums.size(); ++i) {
    if (sums[i] == 0 || (field != nullptr && !vm::is_instance(members[i], *field->holder))) continue;
    T& counter = field != nullptr ? members[i]->at<T>(field->offset) : ObjectGraph::as_array(members[0])->data<T>()[i];
    std::atomic_ref(counter).fetch_add(sums[i]);
  }
}

}  // namespace

void add_increments(const analyzer::HeapPlan& heap_plan, const ObjectGraph& graph, std::span<const uint64_t> slots,
                    std::span<const Column> columns) {
  // Another thread may rely on the order in which an iteration counts.
  std::map<uint32_t, analyzer::InputId> in_order;
  for (analyzer::InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    const Input& input = heap_plan.inputs[id];
    if (input.kind == Input::Kind::Increments && input.is_used) in_order[input.slot] = id;
  }
  for (const auto& entry : in_order) {
    const analyzer::InputId id = entry.second;
    const Input& input = heap_plan.inputs[id];
    const auto add_as = [&]<typename T>(T sum) {
      add<T>(input, graph.found(input.path), columns[id] ? columns[id]->elements<T>() : std::span(&sum, 1));
    };
    if (input.element == ir::Element::Int) {
      add_as(static_cast<uint32_t>(slots[id]));
    } else {
      add_as(slots[id]);
    }
  }
}

}  // namespace craton::offload
