#include "ir/inlining/objects.hpp"

#include <algorithm>

namespace craton::ir {
namespace {

using Kind = Referent::Kind;

// Beyond those of the objects that an instruction itself makes.
constexpr uint32_t kBoxOrdinal = UINT32_MAX;
constexpr uint32_t kCarriedOrdinal = UINT32_MAX - 1;

bool is_virtual(const Referent& referent) { return referent.kind == Kind::Local || referent.kind == Kind::Immutable; }

}  // namespace

void Objects::begin_attempt() {
  for (Site& site : sites_) site.is_stored = false;
}

SiteId Objects::carried(SiteId site, uint32_t loop_began, std::span<const LoopContext> loops) {
  if (site == kSharedSite) return site;
  if (const std::optional<LoopContext> carrier = sites_[site].carrier) {
    return std::ranges::count(loops, *carrier) != 0 ? site : kSharedSite;
  }
  if (sites_[site].time <= loop_began) return site;
  if (sites_[site].is_stored || loops.size() < 2) return kSharedSite;
  const SiteId stand_in = site_for(loops[0], site, kCarriedOrdinal);
  sites_[stand_in].loop = loops[1];
  sites_[stand_in].carrier = loops[0];
  return stand_in;
}

// Where there are references, an object from within the loop differs from the one at its header, and so escapes.
void Objects::carry_round(Value& value, uint32_t loop_began, std::span<const LoopContext> loops) {
  if (emitter_.has_references) return;
  for_each_referent(value, [&](Referent& referent) {
    const bool is_latest_of_site = referent.kind == Kind::Local || referent.kind == Kind::Scratch;
    if (is_latest_of_site && sites_[referent.id].time > loop_began) emitter_.stop(Obstacle::CarriedObject);
    for (SiteId& site : referent.sites) site = carried(site, loop_began, loops);
    std::ranges::sort(referent.sites);
    referent.sites.erase(std::ranges::unique(referent.sites).begin(), referent.sites.end());
  });
}

SiteId Objects::site_for(uint32_t context, uint32_t place, uint32_t ordinal) {
  const auto [at, is_new] = site_ids_.try_emplace({context, place, ordinal}, sites_.size());
  if (is_new) sites_.emplace_back();
  return at->second;
}

SiteId Objects::site_at(const Origin& origin, uint32_t ordinal) {
  return site_for(origin.position.inlining, origin.position.bci, ordinal);
}

SiteId Objects::begin_object(const Origin& origin, uint32_t ordinal) {
  const SiteId site = site_at(origin, ordinal);
  sites_[site].time = ++clock_;
  sites_[site].loop = origin.loop;
  return site;
}

const std::vector<Field>& Objects::fields_of(ClassId klass) {
  const auto [at, is_new] = fields_.try_emplace(klass);
  for (ClassId holder = klass; is_new && holder != ClassId::None; holder = world_.superclass_of(holder)) {
    for (const classfile::FieldInfo& field : world_.file_of(holder)->fields) {
      if ((field.access & classfile::kStatic) == 0) at->second.push_back({holder, &field});
    }
  }
  return at->second;
}

// The collector finalises it or clears it, or it records a stack.
bool Objects::is_known_to_vm(ClassId klass) {
  const auto finalizes = [](const auto& method) { return method.name == "finalize" && method.descriptor == "()V"; };
  for (; world_.superclass_of(klass) != ClassId::None; klass = world_.superclass_of(klass)) {
    const classfile::ClassFile& file = *world_.file_of(klass);
    if (file.name == "java/lang/ref/Reference" || file.name == "java/lang/Throwable" ||
        std::ranges::any_of(file.methods, finalizes)) {
      return true;
    }
  }
  return false;
}

uint32_t Objects::index_of(ClassId klass, const Field& field) {
  if (world_.file_of(klass) == nullptr) emitter_.stop(Obstacle::Impossible);
  const std::vector<Field>& fields = fields_of(klass);
  const auto found = std::ranges::find(fields, field.info, &Field::info);
  if (found == fields.end()) emitter_.stop(Obstacle::Impossible);
  return found - fields.begin();
}

Value& Objects::variable(SiteId site, uint32_t part) {
  const auto found = emitter_.flow.variables.find(site * kMostParts + part);
  if (found == emitter_.flow.variables.end() || found->second.type == Type::Void) emitter_.stop(Obstacle::Impossible);
  return found->second;
}

Value& Objects::writable_variable(SiteId site, uint32_t part) {
  if (sites_[site].is_stored) emitter_.stop(Obstacle::ChangedAfterStore);
  return variable(site, part);
}

std::vector<Value> Objects::parts_of(const Referent& referent) {
  std::vector<Value> parts = referent.parts;
  for (uint32_t i = 0; referent.kind == Kind::Local && i < sites_[referent.id].parts; ++i) {
    parts.push_back(variable(referent.id, i));
  }
  return parts;
}

Value Objects::new_object(const Origin& origin, ClassId klass) {
  const std::vector<Field>& fields = fields_of(klass);
  const SiteId site = begin_object(origin);
  if (emitter_.escapes(site) || fields.size() >= kMostParts || !may_be_virtual(klass) || is_known_to_vm(klass)) {
    return allocate(klass);
  }
  std::vector<classfile::Type> parts(fields.size());
  std::ranges::transform(fields, parts.begin(), &Field::type);
  return new_local(site, klass, parts);
}

Value Objects::new_local(SiteId site, ClassId klass, std::span<const classfile::Type> parts) {
  std::map<VariableId, Value>& variables = emitter_.flow.variables;
  sites_[site].parts = parts.size();
  for (uint32_t i = 0; i < parts.size(); ++i) variables[site * kMostParts + i] = emitter_.zero(parts[i]);
  variables[(site + 1) * kMostParts - 1] = emitter_.zero(classfile::Type::Int);
  return Value::of({Kind::Local, site, klass});
}

// Copies of an immutable object have no identity, so an exit could not rebuild it: only a kernel has any.
Value Objects::constructed(const Value& object) {
  if (emitter_.has_references || object.cases[0].kind != Kind::Local) return object;
  const Referent& local = object.cases[0];
  if (mutable_classes_.contains(local.klass)) return object;
  Value immutable = Value::of({Kind::Immutable, 0, local.klass, kNoValue, parts_of(local), {local.id}});
  auto& variables = emitter_.flow.variables;
  variables.erase(variables.lower_bound(local.id * kMostParts), variables.lower_bound((local.id + 1) * kMostParts));

  // A constructor that hands `this` to another new object leaves two ways to it.
  const auto check = [&](const Referent& referent) {
    if (referent.key() == local.key()) keep_mutable(local.klass);
  };
  for_each_referent(immutable, check);
  for (auto& [id, value] : variables) for_each_referent(value, check);
  return immutable;
}

Value Objects::new_box(const Origin& origin, ClassId klass, const Value& primitive) {
  return Value::of({Kind::Immutable, 1, klass, kNoValue, {primitive}, {begin_object(origin, kBoxOrdinal)}});
}

void Objects::keep_mutable(ClassId klass) {
  if (mutable_classes_.insert(klass).second) emitter_.retry();
  emitter_.stop(Obstacle::Impossible);
}

Value Objects::get_field(const Value& object, const Field& field) {
  if (is_vector(object)) return load(emitter_.boxing->box(object.cases[0]), field);
  if (object.is_real()) return load(emitter_.non_null(object), field);
  return emitter_.for_each_case(emitter_.non_null(object), [&](const Referent& referent) {
    if (!is_virtual(referent)) return load(Value::of(referent), field);
    const uint32_t index = index_of(referent.klass, field);
    return referent.kind == Kind::Local ? variable(referent.id, index) : referent.parts[index];
  });
}

void Objects::put_field(const Origin& origin, const Value& object, const Field& field, const Value& value) {
  if (object.is_real()) return store(origin, emitter_.non_null(object), field, value);
  emitter_.for_each_case(emitter_.non_null(object), [&](const Referent& referent) {
    if (referent.kind == Kind::Immutable) keep_mutable(referent.klass);
    if (referent.kind == Kind::Local) {
      if (emitter_.escapes(referent.id)) emitter_.real(value);
      Value narrowed = emitter_.narrowed(value, field.type());
      writable_variable(referent.id, index_of(referent.klass, field)) = std::move(narrowed);
    } else {
      store(origin, Value::of(referent), field, value);
    }
    return Value{};
  });
}

ValueId Objects::same_referent(const Referent& a, const Referent& b) {
  if (a.kind == Kind::Null || b.kind == Kind::Null) return emitter_.integer(a.kind == b.kind ? 1 : 0);
  if (!is_virtual(a) || !is_virtual(b) || is_box(a) || is_box(b)) return compare_identities(Value::of(a), Value::of(b));
  if (a.klass == b.klass && (a.kind == Kind::Immutable || b.kind == Kind::Immutable)) keep_mutable(a.klass);
  return emitter_.integer(a.key() == b.key() ? 1 : 0);
}

ValueId Objects::are_same(const Value& a, const Value& b) {
  const Value null = emitter_.zero(classfile::Type::Reference);
  if (a == null || b == null) return emitter_.is_null(a == null ? b : a);
  if (a.is_real() != b.is_real()) return emitter_.constant(Type::Bool, 0);
  if (a.is_real()) return a.id == b.id ? emitter_.constant(Type::Bool, 1) : emitter_.compare(Condition::Eq, a.id, b.id);
  const Value flag = emitter_.for_each_case(a, [&](const Referent& first) {
    return emitter_.for_each_case(
        b, [&](const Referent& second) { return emitter_.primitive(same_referent(first, second)); });
  });
  return emitter_.compare(Condition::Ne, flag.id, emitter_.integer(0));
}

Value Objects::is_instance(const Value& reference, ClassId klass) {
  if (reference.is_real()) return test_class(reference, klass);
  return emitter_.for_each_case(reference, [&](const Referent& referent) {
    if (referent.kind != Kind::Null && referent.kind != Kind::Vector && !is_virtual(referent))
      return test_class(Value::of(referent), klass);
    return emitter_.primitive(
        emitter_.integer(referent.kind != Kind::Null && world_.is_subtype(referent.klass, klass)));
  });
}

Value Objects::check_cast(const Value& reference, ClassId klass) {
  if (std::optional<Value> result = cast(reference, klass)) return *std::move(result);
  const Value passes = emitter_.for_each_case(reference, [&](const Referent& referent) {
    return referent.kind == Kind::Null ? emitter_.primitive(emitter_.integer(1))
                                       : is_instance(Value::of(referent), klass);
  });
  if (emitter_.fn.constant(passes.id) == 0) emitter_.stop(Obstacle::FailedCast);
  emitter_.emit(Op::Require, Type::Void, {passes.id});
  return reference;
}

// No other thread can reach a virtual object, so its lock orders nothing. An immutable one has no count to keep.
void Objects::use_monitor(Op op, const Value& object) {
  if (is_vector(object)) return emitter_.boxing->box_all();
  if (object.is_real()) return use_real_monitor(op, emitter_.non_null(object));
  emitter_.for_each_case(emitter_.non_null(object), [&](const Referent& referent) {
    if (!is_virtual(referent) || is_box(referent) || world_.file_of(referent.klass) == nullptr) {
      use_real_monitor(op, Value::of(referent));
      return Value{};
    }
    if (referent.kind == Kind::Immutable || !(emitter_.has_references || mutable_classes_.contains(referent.klass)))
      keep_mutable(referent.klass);
    const ValueId held = locks_of(referent.id).id;
    if (op == Op::Unlock && emitter_.fn.constant(held) == 0) emitter_.stop(Obstacle::UnbalancedLock);
    if (op == Op::Unlock) emitter_.emit(Op::Require, Type::Void, {held});
    const ValueId now = emitter_.emit(Op::Add, Type::Int, {held, emitter_.integer(op == Op::Lock ? 1 : -1)});
    locks_of(referent.id) = emitter_.primitive(now);
    return Value{};
  });
}

}  // namespace craton::ir
