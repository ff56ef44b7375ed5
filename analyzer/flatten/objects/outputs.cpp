// References that a loop stores in the heap. The kernel writes their fields to columns, and the host makes the objects.

#include "analyzer/flatten/objects/heap.hpp"

namespace craton::analyzer::flat {
namespace {

using Kind = Referent::Kind;
using Made = Materialization::Case::Kind;

}  // namespace

void Heap::hand_over(const Origin& origin, const Members::Place& place, const Value& value) {
  members_.store_reference(place, describe(origin, place, value));
}

Materialization Heap::describe(const Origin& origin, const Members::Place& place, const Value& value) {
  Materialization materialization;
  if (value.cases.size() != 1) {
    materialization.column = members_.new_output(place.path, element_for(code_.fn[value.id].type));
    members_.store(materialization.column, place.position, value.id);
  }
  if (value.cases.empty()) return materialization;
  code_.for_each_case(value, [&](const Referent& referent) {
    Materialization::Case described = describe(origin, place, referent);
    materialization.cases.push_back(std::move(described));
    return Value{};
  });
  return materialization;
}

Materialization::Case Heap::describe(const Origin& origin, const Members::Place& place, const Referent& referent) {
  Materialization::Case made = {Made::Null, code_.code_of(referent)};
  if (referent.kind == Kind::Null) return made;
  if (referent.kind == Kind::Member) {
    made.kind = Made::Member;
    made.path = referent.id;
    if (referent.number != ir::kNoValue)
      made.position = describe(origin, place, code_.primitive(referent.number)).column;
    return made;
  }
  if (referent.kind != Kind::Immutable && referent.kind != Kind::Local) {
    code_.abandon(Reason::Allocation, "it stores a lambda, a vector, a constant or a long array that it has made",
                  "make those before the loop");
  }
  // The host makes an object for each store, so no object may be stored twice.
  for (const SiteId site : referent.kind == Kind::Local ? std::vector{referent.id} : referent.sites) {
    if (site == ir::kSharedSite || sites_[site].loop != origin.loop || std::exchange(sites_[site].is_stored, true)) {
      code_.abandon(Reason::Allocation, "it stores a new object that it may store elsewhere too",
                    "make the object where it is stored");
    }
  }
  const bool is_array = world_.file_of(referent.klass) == nullptr;
  if (referent.kind == Kind::Local && !is_array) {
    code_.require(code_.compare(ir::Condition::Eq, locks_of(referent.id).id, code_.integer(0)));
  }
  made.kind = is_array ? Made::Array : is_box(referent) ? Made::Box : Made::Object;
  made.klass = referent.klass;
  if (!is_array) made.fields = fields_of(referent.klass);
  for (const Value& part : parts_of(referent)) made.parts.push_back(describe(origin, place, part));
  return made;
}

}  // namespace craton::analyzer::flat
