#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "analyzer/hints/world.hpp"
#include "ir/core/function.hpp"

namespace craton::analyzer::flat {

// An instruction that makes an object, in one inlined copy of its method.
using SiteId = uint32_t;
// Stands for the site of an object that other code may hold too, and that the host must therefore not make anew.
inline constexpr SiteId kSharedSite = UINT32_MAX;

// A Java value in terms of flat code. Void stands for none at all.
struct Value {
  // One thing that a reference may be. None of them exists in the kernel.
  struct Referent {
    enum class Kind : uint8_t {
      Null,
      Member,   // Of the path `id`, and not null. `number` is its position in a table.
      Local,    // The latest object or short array from the site `id`. Its parts are variables.
      Frozen,   // An object that nothing changes or compares once it is constructed, so its `parts` travel with it.
      Lambda,   // From the site `id`; `parts` are its captures.
      Scratch,  // The latest long array from the site `id`. `number` is its length.
      Opaque,   // A constant that can only be passed around.
    };

    Kind kind = Kind::Null;
    uint32_t id = 0;
    ClassId klass = ClassId::None;  // Exact. For a member it may be unknown.
    ir::ValueId number = ir::kNoValue;
    std::vector<Value> parts = {};
    std::vector<SiteId> sites = {};  // Where a frozen object may have been made.

    // Referents with the same key merge into one.
    auto key() const { return std::tuple(kind, id, klass); }
    bool operator==(const Referent&) const = default;
  };

  ir::Type type = ir::Type::Void;
  ir::ValueId id = ir::kNoValue;  // A primitive; or, among several cases, the code of the one that holds.
  std::vector<Referent> cases = {};

  static Value of(Referent referent) { return {ir::Type::Ref, ir::kNoValue, {std::move(referent)}}; }
  static Value null() { return of({}); }
  const Referent* find(const Referent& like) const;
  bool operator==(const Value&) const = default;
};

// It is nested because each holds the other, and Clang needs a complete type for a member's initialiser.
using Referent = Value::Referent;

// The element that holds a primitive of that type.
constexpr ir::Element element_for(ir::Type type) {
  return static_cast<ir::Element>("VZIJFDL"[static_cast<size_t>(type)]);
}

// Gives `shape` room for all that `value` may be, and returns whether it lacked any. Its ids then mean nothing.
bool widen(Value& shape, const Value& value);

// Of objects within objects.
int depth_of(const Value& value);

template <typename Visit>
void for_each_referent(Value& value, const Visit& visit) {
  for (Referent& referent : value.cases) {
    visit(referent);
    for (Value& part : referent.parts) for_each_referent(part, visit);
  }
}

}  // namespace craton::analyzer::flat
