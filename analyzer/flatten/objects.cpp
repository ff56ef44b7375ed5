#include "analyzer/flatten/objects.hpp"

#include <algorithm>

namespace craton::analyzer::flat {
namespace {

using ir::Condition;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Kind = Referent::Kind;

// Beyond those of the objects that an instruction itself makes.
constexpr uint32_t kBoxOrdinal = UINT32_MAX;
constexpr uint32_t kCarriedOrdinal = UINT32_MAX - 1;

}  // namespace

void Objects::begin_attempt() {
  for (Site& site : sites_) site.has_escaped = false;
}

SiteId Objects::carried(SiteId site, uint32_t loop_began, std::span<const ContextId> loops) {
  if (site == kSharedSite) return site;
  if (const std::optional<ContextId> carrier = sites_[site].carrier) {
    return std::ranges::count(loops, *carrier) != 0 ? site : kSharedSite;
  }
  if (sites_[site].time <= loop_began) return site;
  if (sites_[site].has_escaped || loops.size() < 2) return kSharedSite;
  const SiteId stand_in = site_at({loops[0], site, loops[1]}, kCarriedOrdinal);
  sites_[stand_in].loop = loops[1];
  sites_[stand_in].carrier = loops[0];
  return stand_in;
}

void Objects::carry_round(Value& value, uint32_t loop_began, std::span<const ContextId> loops) {
  const auto is_from_loop = [&](SiteId site) { return site != kSharedSite && sites_[site].time > loop_began; };
  for_each_referent(value, [&](Referent& referent) {
    if ((referent.kind == Kind::Local || referent.kind == Kind::Scratch) && is_from_loop(referent.id)) {
      code_.give_up(Reason::Allocation, "an array or a mutable object lives on into a loop's next iteration",
                    "make it once before that loop, and reuse it");
    }
    for (SiteId& site : referent.sites) site = carried(site, loop_began, loops);
    std::ranges::sort(referent.sites);
    referent.sites.erase(std::ranges::unique(referent.sites).begin(), referent.sites.end());
  });
}

SiteId Objects::site_at(const Origin& origin, uint32_t ordinal) {
  const auto [at, is_new] = site_ids_.try_emplace({origin.context, origin.bci, ordinal}, sites_.size());
  if (is_new) sites_.emplace_back();
  return at->second;
}

SiteId Objects::allocate(const Origin& origin, uint32_t ordinal) {
  const SiteId site = site_at(origin, ordinal);
  sites_[site].time = ++clock_;
  sites_[site].loop = origin.loop;
  return site;
}

const std::vector<Field>& Objects::fields_of(ClassId klass) {
  if (const auto known = fields_.find(klass); known != fields_.end()) return known->second;
  std::vector<Field> fields;
  for (ClassId holder = klass; holder != ClassId::None; holder = world_.superclass_of(holder)) {
    const classfile::ClassFile& file = *world_.file_of(holder);
    for (const classfile::FieldInfo& field : file.fields) {
      if ((field.access & classfile::kStatic) == 0) fields.push_back({holder, &field});
    }
    const bool has_finalizer = !file.super_name.empty() && std::ranges::any_of(file.methods, [](const auto& method) {
      return method.name == "finalize" && method.descriptor == "()V";
    });
    if (has_finalizer || file.name == "java/lang/ref/Reference" || file.name == "java/lang/Throwable" ||
        fields.size() > kMostParts) {
      code_.abandon(Reason::Allocation, "it makes a " + classfile::binary_name(world_.file_of(klass)->name),
                    "do that outside the loop");
    }
  }
  return fields_[klass] = std::move(fields);
}

uint32_t Objects::index_of(ClassId klass, const Field& field) {
  if (world_.file_of(klass) == nullptr) throw DeadEnd{};
  const std::vector<Field>& fields = fields_of(klass);
  const auto found = std::ranges::find(fields, field.info, &Field::info);
  // A test of its class has ruled this case out.
  if (found == fields.end()) throw DeadEnd{};
  return found - fields.begin();
}

Value& Objects::variable(SiteId site, uint32_t part) {
  const auto found = code_.flow.variables.find(site * kMostParts + part);
  if (found == code_.flow.variables.end() || found->second.type == Type::Void) throw DeadEnd{};
  return found->second;
}

Value& Objects::writable_variable(SiteId site, uint32_t part) {
  if (sites_[site].has_escaped) {
    code_.abandon(Reason::Allocation, "it changes a new object after storing it", "store it once it is complete");
  }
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
  const SiteId site = allocate(origin);
  sites_[site].parts = fields.size();
  for (uint32_t i = 0; i < fields.size(); ++i)
    code_.flow.variables[site * kMostParts + i] = code_.zero(fields[i].type());
  return Value::of({Kind::Local, site, klass});
}

Value Objects::constructed(const Value& object) {
  const Referent& local = object.cases[0];
  if (thawed_.contains(local.klass)) return object;
  Value frozen = Value::of({Kind::Frozen, 0, local.klass, ir::kNoValue, parts_of(local), {local.id}});
  auto& variables = code_.flow.variables;
  variables.erase(variables.lower_bound(local.id * kMostParts), variables.lower_bound((local.id + 1) * kMostParts));

  // A constructor that hands `this` to another new object leaves two ways to it.
  const auto check = [&](const Referent& referent) {
    if (referent.key() == local.key()) thaw(local.klass);
  };
  for_each_referent(frozen, check);
  for (auto& [id, value] : variables) for_each_referent(value, check);
  return frozen;
}

Value Objects::new_box(const Origin& origin, ClassId klass, const Value& primitive) {
  return Value::of({Kind::Frozen, 1, klass, ir::kNoValue, {primitive}, {allocate(origin, kBoxOrdinal)}});
}

void Objects::thaw(ClassId klass) {
  if (thawed_.insert(klass).second) code_.retry();
  throw DeadEnd{};
}

void Objects::abandon_opaque() {
  code_.abandon(Reason::Unsupported, "it looks into a string or class constant", "do that outside the loop");
}

Value Objects::get_field(const Value& object, const Field& field) {
  return code_.for_each_case(code_.non_null(object), [&](const Referent& referent) -> Value {
    switch (referent.kind) {
      case Kind::Member: return members_.get_field(referent, field);
      case Kind::Local: return variable(referent.id, index_of(referent.klass, field));
      case Kind::Frozen: return referent.parts[index_of(referent.klass, field)];
      default: abandon_opaque();
    }
  });
}

void Objects::put_field(const Origin& origin, const Value& object, const Field& field, const Value& value) {
  code_.for_each_case(code_.non_null(object), [&](const Referent& referent) {
    if (referent.kind == Kind::Frozen) thaw(referent.klass);
    if (referent.kind == Kind::Local) {
      Value narrowed = code_.narrowed(value, field.type());
      writable_variable(referent.id, index_of(referent.klass, field)) = std::move(narrowed);
    } else if (referent.kind != Kind::Member) {
      abandon_opaque();
    } else if (value.type == Type::Ref) {
      escape(origin, members_.place_of(referent, field), value);
    } else {
      members_.put_field(referent, field, value.id);
    }
    return Value{};
  });
}

Value Objects::same_referent(const Referent& a, const Referent& b) {
  const auto answer = [&](bool same) { return code_.primitive(code_.integer(same ? 1 : 0)); };
  if (a.kind == Kind::Null || b.kind == Kind::Null) return answer(a.kind == b.kind);
  if (a.kind == Kind::Member && b.kind == Kind::Member) {
    const ValueId first = members_.identity_of(a);
    return code_.primitive(code_.to_flag(code_.compare(Condition::Eq, first, members_.identity_of(b))));
  }
  // Java may or may not share these with objects that exist already.
  const auto may_be_cached = [](const Referent& referent) {
    return referent.kind == Kind::Opaque || referent.kind == Kind::Lambda ||
           (referent.kind == Kind::Frozen && referent.id != 0);
  };
  if (may_be_cached(a) || may_be_cached(b)) {
    code_.abandon(Reason::TypeCheck, "it compares the identity of a box, a lambda or a constant", "compare values");
  }
  if (a.klass == b.klass && (a.kind == Kind::Frozen || b.kind == Kind::Frozen)) thaw(a.klass);
  return answer(a.key() == b.key());
}

ValueId Objects::are_same(const Value& a, const Value& b) {
  if (a == Value::null()) return code_.is_null(b);
  if (b == Value::null()) return code_.is_null(a);
  const Value flag = code_.for_each_case(a, [&](const Referent& first) {
    return code_.for_each_case(b, [&](const Referent& second) { return same_referent(first, second); });
  });
  return code_.compare(Condition::Ne, flag.id, code_.integer(0));
}

Value Objects::is_instance(const Value& reference, ClassId klass) {
  const auto answer = [&](bool is) { return code_.primitive(code_.integer(is ? 1 : 0)); };
  const auto fits = [&](ClassId each) { return world_.is_subtype(each, klass); };
  return code_.for_each_case(reference, [&](const Referent& referent) {
    if (referent.kind == Kind::Null) return answer(false);
    if (referent.kind == Kind::Opaque || (referent.kind == Kind::Lambda && !fits(referent.klass))) abandon_opaque();
    if (referent.kind != Kind::Member) return answer(fits(referent.klass));
    if (!members_.is_live()) return members_.unknown(classfile::Type::Boolean, members_.layout.paths[referent.id].name);
    const std::vector<ClassId> classes = members_.classes_of(referent);
    if (!classes.empty() && std::ranges::all_of(classes, fits)) return answer(true);
    return members_.for_each_class(referent, [&](const Referent& exact) { return answer(fits(exact.klass)); });
  });
}

void Objects::check_cast(const Value& reference, ClassId klass) {
  if (!members_.is_live() || world_.is_subtype(world_.find_class(ClassId::None, "java/lang/Object"), klass)) return;
  const Value passes = code_.for_each_case(reference, [&](const Referent& referent) {
    return referent.kind == Kind::Null ? code_.primitive(code_.integer(1)) : is_instance(Value::of(referent), klass);
  });
  if (code_.fn.constant(passes.id) == 0) code_.abandon(Reason::TypeCheck, "a cast fails", "test the class first");
  if (!code_.fn.constant(passes.id)) code_.emit(Op::CheckZero, Type::Void, {passes.id});
}

Value Objects::for_each_class(const Value& reference, const std::function<Value(const Referent&)>& arm) {
  return code_.for_each_case(code_.non_null(reference), [&](const Referent& referent) {
    if (referent.kind == Kind::Opaque) abandon_opaque();
    return referent.kind == Kind::Member ? members_.for_each_class(referent, arm) : arm(referent);
  });
}

}  // namespace craton::analyzer::flat
