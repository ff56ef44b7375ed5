#include "analyzer/flatten/vector_lanes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace craton::analyzer::flat {
namespace {

using classfile::size_of;
using ir::Element;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Title = std::pair<std::string_view, Element>;

constexpr Title kTitles[] = {{"Byte", Element::Byte}, {"Short", Element::Short}, {"Int", Element::Int},
                             {"Long", Element::Long}, {"Float", Element::Float}, {"Double", Element::Double}};

constexpr char kUseAConstant[] = "name the API's constant in the call";

}  // namespace

Element element_of_vectors(std::string_view class_name) {
  const auto* const found =
      std::ranges::find_if(kTitles, [&](const Title& each) { return class_name.starts_with(each.first); });
  return found != std::end(kTitles) ? found->second : Element::Void;
}

LaneList LaneList::make(ir::Lanes species, const std::function<ValueId(int)>& number, bool is_mask) {
  LaneList list = {species, is_mask};
  for (int lane = 0; lane < species.count; ++lane) list.lanes.push_back(number(lane));
  return list;
}

Field VectorObjects::field_of(std::string_view holder, std::string_view name) {
  const ClassId klass = world_.find_class(ClassId::None, holder);
  if (klass == ClassId::None) members_.abandon_unlinked(holder);
  const auto& fields = world_.file_of(klass)->fields;
  const auto found = std::ranges::find(fields, name, &classfile::FieldInfo::name);
  if (found == fields.end()) members_.abandon_unlinked(fmt::format("{}.{}", holder, name));
  return {klass, &*found};
}

// The classes have names such as Float256Vector and Float256Vector$Float256Mask.
LaneList VectorObjects::shape_of(ClassId klass) {
  const classfile::ClassFile* const file = world_.file_of(klass);
  std::string_view name = file != nullptr && world_.is_jdk(klass) ? file->name : "";
  name.remove_prefix(name.starts_with(kVectorApi) ? kVectorApi.size() : name.size());
  const Element element = element_of_vectors(name);
  const std::string_view rest = name.substr(std::min(name.find_first_of("0123456789"), name.size()));
  int bits = 0;
  std::from_chars(rest.data(), rest.data() + rest.size(), bits);
  if (element == Element::Void || bits == 0)
    code_.abandon(Reason::Unsupported, "it uses SPECIES_MAX", "use SPECIES_PREFERRED");
  return {{element, static_cast<uint8_t>(bits / 8 / size_of(element))}, name.ends_with("Mask")};
}

LaneList VectorObjects::open(const Referent& referent) {
  LaneList list = shape_of(referent.klass);
  for (const Value& part : referent.parts) list.lanes.push_back(part.id);
  if (referent.kind == Referent::Kind::Lanes) return list;
  const Value payload =
      heap_.get_field(Value::of(referent), field_of("jdk/internal/vm/vector/VectorSupport$VectorPayload", "payload"));
  const auto read = [&](int lane) {
    code_.emit(Op::CheckBounds, Type::Void, {code_.integer(lane), heap_.length_of(payload).id});
    return heap_.get_element(payload, code_.integer(lane), list.is_mask ? Element::Byte : list.species.element, false)
        .id;
  };
  return LaneList::make(list.species, read, list.is_mask);
}

LaneList VectorObjects::open(const Value& vector_or_mask) {
  const Value merged = heap_.for_each_class(vector_or_mask, [&](const Referent& each) { return close(open(each)); });
  if (merged.cases.size() != 1)
    code_.abandon(Reason::TypeCheck, "a variable holds vectors of several species", "keep to one");
  return open(merged.cases[0]);
}

Value VectorObjects::close(const LaneList& list) {
  const std::string shape = fmt::format("{}{}", std::ranges::find(kTitles, list.species.element, &Title::second)->first,
                                        8 * list.species.bytes());
  const std::string name = fmt::format("{}{}Vector{}", kVectorApi, shape, list.is_mask ? "$" + shape + "Mask" : "");
  Referent referent = {Referent::Kind::Lanes, 0, world_.find_class(ClassId::None, name)};
  if (referent.klass == ClassId::None) members_.abandon_unlinked(name);
  for (const ValueId lane : list.lanes) referent.parts.push_back(code_.primitive(lane));
  return Value::of(std::move(referent));
}

// A species keeps one of its vectors, from the time that their class is initialised.
ir::Lanes VectorObjects::species_of(const Value& species) {
  const Field dummy = field_of("jdk/incubator/vector/AbstractSpecies", "dummyVector");
  const Value vector = heap_.get_field(heap_.check_cast(species, dummy.holder), dummy);
  if (vector == Value::null()) {
    members_.heap_plan.has_unlinked = true;
    code_.abandon(Reason::Invoke, "it uses a species of which no vector has been made", "make one before the loop");
  }
  const std::vector<ClassId> classes =
      vector.cases.size() == 1 ? members_.classes_of(vector.cases[0]) : std::vector<ClassId>();
  if (classes.size() != 1)
    code_.abandon(Reason::TypeCheck, "a species differs between iterations", "keep it in a constant");
  return shape_of(classes[0]).species;
}

std::string_view VectorObjects::name_of(const Value& vector_operator) {
  if (vector_operator.cases.size() == 1 && vector_operator.cases[0].kind == Referent::Kind::Member) {
    const Path& path = members_.heap_plan.paths[vector_operator.cases[0].id];
    const ClassId operators = world_.find_class(ClassId::None, "jdk/incubator/vector/VectorOperators");
    if (path.step == Path::Step::Field && path.field.holder == operators) return path.field.info->name;
  }
  code_.abandon(Reason::Unsupported, "it takes a vector operator from a variable", kUseAConstant);
}

bool VectorObjects::is_big_endian(const Value& order) {
  const Value big_endian = heap_.load({}, field_of("java/nio/ByteOrder", "BIG_ENDIAN"));
  const ValueId is_same = heap_.are_same(code_.non_null(order), big_endian);
  const ValueId flag = code_.to_flag(is_same);
  if (!code_.is_host(flag))
    code_.abandon(Reason::Unsupported, "a byte order differs between iterations", kUseAConstant);
  const bool is_big = !members_.is_zero_at_entry(flag);
  code_.require(is_same, is_big);
  return is_big;
}

LaneList reinterpret(Code& code, const LaneList& list, Element to) {
  const Element from = list.species.element;
  if (from == to) return list;
  ir::LaneWriter out(code);
  const auto integral = [](Element element) {
    return element == Element::Float ? Element::Int : element == Element::Double ? Element::Long : element;
  };
  const auto bitcast = [&](ir::Vec number, Element other) {
    return number.element() == other ? number : out.apply(Op::Bitcast, {number}, other);
  };
  const int from_bits = 8 * size_of(from);
  const int to_bits = 8 * size_of(to);
  const Element wide = std::max(from_bits, to_bits) == 64 ? Element::Long : Element::Int;
  const auto bits_at = [&](int bit) { return out.cast(bitcast(list[bit / from_bits], integral(from)), wide); };
  return LaneList::make({to, static_cast<uint8_t>(list.species.bytes() / size_of(to))}, [&](int lane) {
    const int first = lane * to_bits;
    ir::Vec bits = out.apply(Op::Shr, bits_at(first), first % from_bits);
    for (int filled = from_bits; filled < to_bits; filled += from_bits) {
      const ir::Vec low = out.apply(Op::And, bits, (ir::Bits{1} << filled) - 1);
      bits = out.apply(Op::Or, {low, out.apply(Op::Shl, bits_at(first + filled), filled)});
    }
    return bitcast(out.cast(bits, integral(to)), to).id;
  });
}

}  // namespace craton::analyzer::flat
