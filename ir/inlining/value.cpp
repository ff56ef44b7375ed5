#include "ir/inlining/value.hpp"

#include <algorithm>

namespace craton::ir {

const Referent* Value::find(const Referent& like) const {
  const auto found = std::ranges::find(cases, like.key(), &Referent::key);
  return found == cases.end() ? nullptr : &*found;
}

bool widen(Value& shape, const Value& value) {
  if (value.type == Type::Void) return false;
  bool grew = shape.type != value.type;
  shape.type = value.type;
  for (const Referent& referent : value.cases) {
    const auto same = std::ranges::find(shape.cases, referent.key(), &Referent::key);
    if (same == shape.cases.end()) {
      shape.cases.push_back(referent);
      grew = true;
      continue;
    }
    for (size_t i = 0; i < referent.parts.size(); ++i) grew |= widen(same->parts[i], referent.parts[i]);
    for (const SiteId site : referent.sites) {
      if (std::ranges::count(same->sites, site) != 0) continue;
      same->sites.push_back(site);
      grew = true;
    }
  }
  return grew;
}

int depth_of(const Value& value) {
  int depth = 0;
  for (const Referent& referent : value.cases) {
    for (const Value& part : referent.parts) depth = std::max(depth, 1 + depth_of(part));
  }
  return depth;
}

}  // namespace craton::ir
