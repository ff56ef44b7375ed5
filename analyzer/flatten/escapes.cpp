// References that a loop stores in the heap. The kernel writes their fields to columns, and the host makes the objects.

#include "analyzer/flatten/objects.hpp"

namespace craton::analyzer::flat {
namespace {

using Kind = Referent::Kind;
using Made = Blueprint::Case::Kind;

}  // namespace

void Objects::escape(const Origin& origin, const Members::Place& place, const Value& value) {
  members_.store_reference(place, describe(origin, place, value));
}

Blueprint Objects::describe(const Origin& origin, const Members::Place& place, const Value& value) {
  Blueprint blueprint;
  if (value.cases.size() != 1) {
    blueprint.column = members_.new_output(place.path, element_for(code_.fn[value.id].type));
    members_.store(blueprint.column, place.position, value.id);
  }
  if (value.cases.empty()) return blueprint;
  code_.for_each_case(value, [&](const Referent& referent) {
    Blueprint::Case described = describe(origin, place, referent);
    blueprint.cases.push_back(std::move(described));
    return Value{};
  });
  return blueprint;
}

Blueprint::Case Objects::describe(const Origin& origin, const Members::Place& place, const Referent& referent) {
  Blueprint::Case made = {Made::Null, code_.code_of(referent)};
  if (referent.kind == Kind::Null) return made;
  if (referent.kind == Kind::Member) {
    made.kind = Made::Member;
    made.path = referent.id;
    if (referent.number != ir::kNoValue)
      made.position = describe(origin, place, code_.primitive(referent.number)).column;
    return made;
  }
  if (referent.kind != Kind::Frozen && referent.kind != Kind::Local) {
    code_.abandon(Reason::Allocation, "it stores a lambda, a constant or a long array that it has made",
                  "make those before the loop");
  }
  // The host makes an object for each store, so no object may be stored twice.
  for (const SiteId site : referent.kind == Kind::Local ? std::vector{referent.id} : referent.sites) {
    if (site == kSharedSite || sites_[site].loop != origin.loop || std::exchange(sites_[site].has_escaped, true)) {
      code_.abandon(Reason::Allocation, "it stores a new object that it may store elsewhere too",
                    "make the object where it is stored");
    }
  }
  const bool is_array = world_.file_of(referent.klass) == nullptr;
  const bool is_box = referent.kind == Kind::Frozen && referent.id != 0;
  made.kind = is_array ? Made::Array : is_box ? Made::Box : Made::Object;
  made.klass = referent.klass;
  if (!is_array) made.fields = fields_of(referent.klass);
  for (const Value& part : parts_of(referent)) made.parts.push_back(describe(origin, place, part));
  return made;
}

}  // namespace craton::analyzer::flat
