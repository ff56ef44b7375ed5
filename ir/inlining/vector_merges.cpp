// Where a vector meets another value, at a merge or at a loop's header, both become lanes or both become objects.

#include <algorithm>

#include "ir/inlining/emitter.hpp"

namespace craton::ir {
namespace {

bool is_like(const Value& value, const Referent& model) { return is_vector(value) && value.find(model) != nullptr; }

// Calls `visit(place, value)` for the values and then the variables.
template <typename Visit>
void for_each_place(std::vector<Value>& values, Flow& flow, const Visit& visit) {
  for (size_t i = 0; i < values.size(); ++i) visit(Place{false, i}, values[i]);
  for (auto& [variable, value] : flow.variables) visit(Place{true, variable}, value);
}

template <typename Holder>
auto* find_place(Holder& arrival, Place place) {
  const auto variable = arrival.flow.variables.find(place.index);
  const bool is_missing = place.is_variable && variable == arrival.flow.variables.end();
  return is_missing ? nullptr : place.is_variable ? &variable->second : &arrival.values[place.index];
}

}  // namespace

bool Emitter::make_like(Value& value, const Referent& model, bool may_guess) {
  if (std::optional<Value> lanes = value.is_real() ? boxing->unbox(value, model, may_guess) : std::nullopt)
    value = *std::move(lanes);
  return is_like(value, model);
}

void Emitter::make_object(Value& value) {
  if (is_vector(value)) value = boxing->box(value.cases[0]);
}

void Emitter::align_vectors(std::vector<Arrival>& arrivals) {
  std::map<Place, Referent> models;
  for (Arrival& arrival : arrivals) {
    for_each_place(arrival.values, arrival.flow, [&](Place place, const Value& value) {
      if (is_vector(value)) models.try_emplace(place, value.cases[0]);
    });
  }
  for (const auto& [place, model] : models) {
    // One that some way in lacks is dead.
    const auto lacks_it = [&](const Arrival& each) {
      return find_place(each, place) == nullptr || find_place(each, place)->type == Type::Void;
    };
    if (std::ranges::any_of(arrivals, lacks_it)) continue;
    const auto in_each_flow = [&](const auto& change) {
      for (Arrival& arrival : arrivals) {
        Value& value = *find_place(arrival, place);
        std::swap(flow, arrival.flow);
        change(value);
        std::swap(flow, arrival.flow);
      }
    };
    bool are_alike = true;
    in_each_flow([&](Value& value) { are_alike = are_alike && make_like(value, model, false); });
    if (!are_alike) in_each_flow([&](Value& value) { make_object(value); });
  }
}

void Emitter::align_vectors_at_entry(std::vector<Value>& values, const LoopShapes& seen) {
  for_each_place(values, flow, [&](Place place, Value& value) {
    const auto known = seen.vectors.find(place);
    if (known != seen.vectors.end() && !(known->second && make_like(value, *known->second, true))) make_object(value);
  });
}

// Each place goes from unknown to a vector's class to none, so the attempts end.
void Emitter::align_vectors_at_latch(const Arrival& header, std::vector<Value>& values, LoopShapes& seen) {
  for_each_place(values, flow, [&](Place place, Value& value) {
    const Value* const phi = find_place(header, place);
    if (phi == nullptr) return;
    if (!is_vector(*phi)) {
      if (is_vector(value) && seen.vectors.try_emplace(place, value.cases[0]).second) is_final_ = false;
      return make_object(value);
    }
    if (make_like(value, phi->cases[0], true)) return;
    seen.vectors[place].reset();
    is_final_ = false;
    value = *phi;
  });
}

}  // namespace craton::ir
