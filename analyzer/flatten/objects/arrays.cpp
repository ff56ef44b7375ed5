// Arrays that an iteration makes. A short one of constant length becomes variables; any other gets the iteration's own
// slice of one large scratch array.

#include "analyzer/flatten/objects/heap.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Condition;
using ir::Element;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Kind = Referent::Kind;

// An access at a computed index costs an instruction or two for each element.
constexpr int32_t kLongestInVariables = 16;
// The room for an array whose length differs from iteration to iteration. A longer one is left to the CPU.
constexpr int32_t kCapacityIfUnknown = 128;

}  // namespace

Value Heap::new_array(const Origin& origin, ClassId klass, std::string_view descriptor,
                      std::span<const Value> lengths) {
  if (klass == ClassId::None) members_.abandon_unlinked("an array class");
  for (const Value& length : lengths) code_.emit(Op::CheckBounds, Type::Void, {length.id, code_.integer(INT32_MAX)});
  uint32_t ordinal = 0;
  return make_array(origin, klass, descriptor, lengths, ordinal);
}

Value Heap::make_array(const Origin& origin, ClassId klass, std::string_view descriptor, std::span<const Value> lengths,
                       uint32_t& ordinal) {
  const SiteId site = begin_object(origin, ordinal++);
  const Element element = arrays_[site].element = classfile::type_of(descriptor.substr(1));
  const ir::Bits length = code_.fn.constant(lengths[0].id).value_or(-1);
  if (length < 0 || length > kLongestInVariables) {
    if (element != Element::Reference) return make_scratch(site, klass, lengths[0].id);
    code_.abandon(Reason::Allocation, "it makes an array of references that is long, or of no constant length",
                  "use one flat primitive array");
  }
  sites_[site].parts = length;
  for (uint32_t i = 0; i < length; ++i) {
    Value part = lengths.size() == 1 ? code_.zero(element)
                                     : make_array(origin, world_.component_of(klass), descriptor.substr(1),
                                                  lengths.subspan(1), ordinal);
    code_.flow.variables[site * kMostParts + i] = std::move(part);
  }
  return Value::of({Kind::Local, site, klass});
}

Value Heap::make_scratch(SiteId id, ClassId klass, ValueId length) {
  ArraySite& site = arrays_[id];
  site.scratch = members_.use({.kind = Input::Kind::Scratch, .slot = id, .element = site.element},
                              "the array made at " + code_.source->where(code_.source_bci));
  site.capacity = code_.is_host(length) ? length : code_.integer(kCapacityIfUnknown);
  if (!code_.is_host(length)) code_.emit(Op::CheckBounds, Type::Void, {length, code_.integer(kCapacityIfUnknown + 1)});

  // All three numbers are ints, so the product must not wrap.
  const ValueId room = code_.emit(Op::Length, Type::Int, {members_.parameter(site.scratch)});
  const ValueId slices =
      code_.emit(Op::Div, Type::Int, {room, code_.emit(Op::Max, Type::Int, {site.capacity, code_.integer(1)})});
  code_.emit(Op::CheckBounds, Type::Void, {members_.counter(), slices});

  LoopShapes shapes;
  const Arrival header = code_.open_loop({code_.primitive(code_.integer(0))}, shapes);
  const ValueId index = header.values[0].id;
  Flow after = code_.branch(code_.compare(Condition::Lt, index, length));
  members_.store(site.scratch, scratch_index(id, index), code_.zero(site.element).id);
  code_.close_loop(header, {code_.primitive(code_.emit(Op::Add, Type::Int, {index, code_.integer(1)}))}, shapes);
  code_.flow = std::move(after);
  return Value::of({Kind::Scratch, id, klass, length});
}

// The index is within the array already. Clamping it shows the proof that it keeps to the iteration's slice.
ValueId Heap::scratch_index(SiteId site, ValueId index) {
  const auto arithmetic = [&](Op op, ValueId a, ValueId b) { return code_.emit(op, Type::Int, {a, b}); };
  const ValueId capacity = arrays_[site].capacity;
  const ValueId last = arithmetic(Op::Sub, capacity, code_.integer(1));
  return arithmetic(Op::Add, arithmetic(Op::Mul, members_.counter(), capacity),
                    arithmetic(Op::Min, arithmetic(Op::Max, index, code_.integer(0)), last));
}

Value Heap::for_each_index(SiteId site, ValueId index, const std::function<Value(uint32_t)>& arm) {
  return code_.choose(
      sites_[site].parts,
      [&](size_t i) { return code_.compare(Condition::Eq, index, code_.integer(static_cast<int32_t>(i))); }, arm);
}

// Bytes and booleans share their bytecodes. An array of any other kind has been ruled out by a test of its class.
Element Heap::exact_element(const Referent& array, Element element) {
  if (array.kind == Kind::Local || array.kind == Kind::Scratch) {
    const Element made = arrays_[array.id].element;
    if (made == Element::Void || ir::alias_class(made) != ir::alias_class(element)) throw DeadEnd{};
    return made;
  }
  if (array.kind != Kind::Member) throw DeadEnd{};
  if (element != Element::Byte) return element;
  const Value is_boolean = is_instance(Value::of(array), world_.find_class(ClassId::None, "[Z"));
  const std::optional<ir::Bits> answer = code_.fn.constant(is_boolean.id);
  if (answer) return *answer != 0 ? Element::Boolean : Element::Byte;
  if (members_.is_live()) code_.require(code_.compare(Condition::Eq, is_boolean.id, code_.integer(0)));
  return Element::Byte;
}

Value Heap::length_of(const Value& array) {
  return code_.for_each_case(code_.non_null(array), [&](const Referent& referent) {
    if (referent.kind == Kind::Member) return code_.primitive(members_.length_of(referent));
    if (referent.kind == Kind::Scratch) return code_.primitive(referent.number);
    if (referent.kind != Kind::Local) throw DeadEnd{};
    return code_.primitive(code_.integer(static_cast<int32_t>(sites_[referent.id].parts)));
  });
}

Value Heap::get_element(const Value& array, ValueId index, Element element, bool in_jdk) {
  return code_.for_each_case(code_.non_null(array), [&](const Referent& referent) {
    const Element exact = exact_element(referent, element);
    const SiteId site = referent.id;
    if (referent.kind == Kind::Member) {
      use_shared_memory();
      return members_.get_element(referent, index, exact, in_jdk);
    }
    if (referent.kind == Kind::Scratch) {
      return code_.primitive(members_.load(arrays_[site].scratch, scratch_index(site, index)));
    }
    if (exact == Element::Reference || sites_[site].parts == 0 || code_.fn.constant(index)) {
      return for_each_index(site, index, [&](uint32_t i) { return variable(site, i); });
    }
    Value result = variable(site, 0);
    for (uint32_t i = 1; i < sites_[site].parts; ++i) {
      const ValueId is_this = code_.compare(Condition::Eq, index, code_.integer(static_cast<int32_t>(i)));
      result.id = code_.emit(Op::Select, result.type, {is_this, variable(site, i).id, result.id});
    }
    return result;
  });
}

void Heap::put_element(const Origin& origin, const Value& array, ValueId index, Element element, const Value& value) {
  const auto put = [&](const Referent& referent) {
    const Element exact = exact_element(referent, element);
    const SiteId site = referent.id;
    if (referent.kind == Kind::Member) use_shared_memory();
    if (exact == Element::Reference && referent.klass != ClassId::None) {
      const ClassId component = world_.component_of(referent.klass);
      if (component == ClassId::None) throw DeadEnd{};
      check_cast(value, component);
    }
    if (referent.kind == Kind::Scratch) {
      members_.store(arrays_[site].scratch, scratch_index(site, index), value.id);
    } else if (referent.kind == Kind::Member && exact == Element::Reference) {
      hand_over(origin, members_.place_of(referent, index), value);
    } else if (referent.kind == Kind::Member) {
      members_.put_element(referent, index, exact, value.id);
    } else if (exact == Element::Reference || code_.fn.constant(index)) {
      const Value narrowed = code_.narrowed(value, exact);
      for_each_index(site, index, [&](uint32_t i) {
        writable_variable(site, i) = narrowed;
        return Value{};
      });
    } else {
      const ValueId narrowed = code_.narrowed(value, exact).id;
      for (uint32_t i = 0; i < sites_[site].parts; ++i) {
        const ValueId is_this = code_.compare(Condition::Eq, index, code_.integer(static_cast<int32_t>(i)));
        Value& part = writable_variable(site, i);
        part.id = code_.emit(Op::Select, part.type, {is_this, narrowed, part.id});
      }
    }
    return Value{};
  };
  if (element == Element::Reference) {
    for_each_class(array, put);
  } else {
    code_.for_each_case(code_.non_null(array), put);
  }
}

}  // namespace craton::analyzer::flat
