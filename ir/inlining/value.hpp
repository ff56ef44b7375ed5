#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "ir/core/function.hpp"
#include "ir/inlining/world.hpp"

namespace craton::ir {

// An instruction that makes an object, in one inlined copy of its method.
using SiteId = uint32_t;
// Stands for the site of an object that other code may hold too, and that the host must therefore not make anew.
inline constexpr SiteId kSharedSite = UINT32_MAX;

// A field or an element of a virtual object. Part i of a site's object is the variable site * kMostParts + i.
using VariableId = uint32_t;
inline constexpr uint32_t kMostParts = 256;

// What is known of a reference that the code holds.
struct Facts {
  ClassId bound = ClassId::None;  // If it is not null, it is an instance of this class; never an interface.
  bool is_exact = false;          // And of no subclass.
  bool is_non_null = false;
  uint8_t stable_dimensions = 0;  // Of a constant array: those whose elements, once set, never change.

  bool operator==(const Facts&) const = default;
};

// A Java value in terms of the code being written. Void stands for none at all. A reference is either real, and then a
// value of the code like any number, or one of some cases that only the inliner knows of.
struct Value {
  struct Referent {
    enum class Kind : uint8_t {
      Null,
      Local,      // The latest object or short array from the site `id`. Its parts are variables.
      Immutable,  // An object that nothing changes or compares once it is constructed, so its `parts` travel with it.
      Vector,     // See boxing.hpp. Only a compiled method has any.
      // What these mean is for the flattener to say.
      Member,   // Of the path `id`, and not null. `number` is its position in a table.
      Lambda,   // From the site `id`; `parts` are its captures.
      Scratch,  // The latest long array from the site `id`. `number` is its length.
      Opaque,   // A constant that can only be passed around.
      Lanes,    // A vector or a mask of the Vector API, whose `parts` are its lanes.
    };

    Kind kind = Kind::Null;
    uint32_t id = 0;
    ClassId klass = ClassId::None;  // Exact. For a member it may be unknown.
    ValueId number = kNoValue;
    std::vector<Value> parts = {};
    std::vector<SiteId> sites = {};  // Where an immutable object may have been made.

    // Referents with the same key merge into one.
    auto key() const { return std::tuple(kind, id, klass); }
    bool operator==(const Referent&) const = default;
  };

  Type type = Type::Void;
  ValueId id = kNoValue;  // Among several cases, the code of the one that holds.
  std::vector<Referent> cases = {};
  Facts facts = {};

  static Value of(Referent referent) { return {Type::Ref, kNoValue, {std::move(referent)}}; }
  static Value null() { return of({}); }
  bool is_real() const { return type == Type::Ref && cases.empty(); }
  ClassId exact_class() const {
    return cases.size() == 1 ? cases[0].klass : facts.is_exact ? facts.bound : ClassId::None;
  }
  const Referent* find(const Referent& like) const;
  bool operator==(const Value&) const = default;
};

// It is nested because each holds the other, and Clang needs a complete type for a member's initialiser.
using Referent = Value::Referent;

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

}  // namespace craton::ir
