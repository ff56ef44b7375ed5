#include "analyzer/flatten/objects/heap.hpp"

#include <algorithm>

namespace craton::analyzer::flat {

using Kind = Referent::Kind;

// A variable that exists wherever some way leads from an increment.
constexpr VariableId kHasIncremented = kFirstCarried - 1;

void Heap::note_increment() { code_.flow.variables[kHasIncremented] = code_.zero(classfile::Type::Int); }

void Heap::use_shared_memory() {
  if (!code_.flow.variables.contains(kHasIncremented)) return;
  code_.abandon(Reason::Dependence, "it uses a field or an array after it has changed an atomic counter",
                "read all that it needs first, and count last");
}

void Heap::abandon_opaque() {
  code_.abandon(Reason::Unsupported, "it looks into a string or class constant", "do that outside the loop");
}

Value Heap::allocate(ClassId klass) {
  code_.abandon(Reason::Allocation, "it makes a " + classfile::binary_name(world_.file_of(klass)->name),
                "do that outside the loop");
}

void Heap::use_real_monitor(ir::Op /*op*/, const Value& /*object*/) {
  code_.abandon(Reason::Monitor, "it has a synchronized block", "take the lock around the loop");
}

Referent Heap::member_of(const Value& object) {
  if (object.cases.empty()) return {Kind::Member, kStatics};
  if (object.cases[0].kind != Kind::Member) abandon_opaque();
  return object.cases[0];
}

Value Heap::load(const Value& object, const Field& field) {
  if (!field.is(classfile::kFinal)) use_shared_memory();
  return members_.get_field(member_of(object), field);
}

void Heap::store(const Origin& origin, const Value& object, const Field& field, const Value& value) {
  use_shared_memory();
  if (value.type == ir::Type::Ref) return hand_over(origin, members_.place_of(member_of(object), field), value);
  members_.put_field(member_of(object), field, value.id);
}

ir::ValueId Heap::compare_identities(const Value& a, const Value& b) {
  const Referent& first = a.cases[0];
  const Referent& second = b.cases[0];
  if (first.kind == Kind::Member && second.kind == Kind::Member) {
    const ir::ValueId identity = members_.identity_of(first);
    return code_.to_flag(code_.compare(ir::Condition::Eq, identity, members_.identity_of(second)));
  }
  const auto is_known_class = [](const Referent& each) {
    return each.kind == Kind::Opaque && each.klass != ClassId::None;
  };
  if (is_known_class(first) && is_known_class(second)) return code_.integer(first.klass == second.klass ? 1 : 0);
  // Java may or may not share these with objects that exist already.
  const auto may_be_cached = [](const Referent& each) {
    return each.kind == Kind::Opaque || each.kind == Kind::Lambda || each.kind == Kind::Lanes || is_box(each);
  };
  if (may_be_cached(first) || may_be_cached(second)) {
    code_.abandon(Reason::TypeCheck, "it compares the identity of a box, a lambda, a vector or a constant",
                  "compare values");
  }
  return code_.integer(first.key() == second.key() ? 1 : 0);
}

Value Heap::test_class(const Value& reference, ClassId klass) {
  const Referent& referent = reference.cases[0];
  const auto answer = [&](bool is) { return code_.primitive(code_.integer(is ? 1 : 0)); };
  const auto fits = [&](ClassId each) { return world_.is_subtype(each, klass); };
  if (referent.kind == Kind::Opaque || (referent.kind == Kind::Lambda && !fits(referent.klass))) abandon_opaque();
  if (referent.kind != Kind::Member) return answer(fits(referent.klass));
  if (!members_.is_live())
    return members_.unknown(classfile::Type::Boolean, members_.heap_plan.paths[referent.id].name);
  const std::vector<ClassId> classes = members_.classes_of(referent);
  if (!classes.empty() && std::ranges::all_of(classes, fits)) return answer(true);
  return members_.for_each_class(referent, [&](const Referent& exact) { return answer(fits(exact.klass)); });
}

std::optional<Value> Heap::cast(const Value& reference, ClassId klass) {
  const bool passes =
      !members_.is_live() || world_.is_subtype(world_.find_class(ClassId::None, "java/lang/Object"), klass);
  return passes ? std::optional(reference) : std::nullopt;
}

Value Heap::class_object_of(const Value& reference) {
  return code_.for_each_case(code_.non_null(reference), [](const Referent& referent) {
    return class_object(referent.kind == Kind::Opaque || referent.kind == Kind::Lambda ? ClassId::None
                                                                                       : referent.klass);
  });
}

Value Heap::for_each_class(const Value& reference, const std::function<Value(const Referent&)>& arm) {
  return code_.for_each_case(code_.non_null(reference), [&](const Referent& referent) {
    if (referent.kind == Kind::Opaque) abandon_opaque();
    return referent.kind == Kind::Member ? members_.for_each_class(referent, arm) : arm(referent);
  });
}

}  // namespace craton::analyzer::flat
