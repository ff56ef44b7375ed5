// Memory segments. The JDK reaches their memory through var handles, so an access is translated from its specification.
// Each check here may be stricter than Java's, since the CPU takes an iteration that fails one.

#include <algorithm>
#include <bit>

#include "analyzer/flatten/translator.hpp"
#include "analyzer/prove/loop_nest.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Element;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

// A window starts at a multiple of this, so that it reaches at least as far beyond its first access.
constexpr int64_t kBytesBetweenWindows = (kBytesOfWindow + 1) / 2;

// The primitive that get, set, getAtIndex or setAtIndex accesses, or Void for any other method.
Element accessed_by(const classfile::MemberRef& method) {
  const bool writes = method.name == "set" || method.name == "setAtIndex";
  if (!writes && method.name != "get" && method.name != "getAtIndex") return Element::Void;
  const classfile::MethodDescriptor parts = classfile::split_method_descriptor(method.descriptor);
  const Element element = classfile::type_of(writes ? parts.parameters.back() : parts.result);
  return element != Element::Reference ? element : Element::Void;
}

// A host value: what `value` is on the first trip of each loop, with zero for all that is loaded.
ValueId first_value_of(Code& code, ValueId value, std::map<ValueId, ValueId>& known) {
  if (code.is_host(value)) return value;
  if (const auto found = known.find(value); found != known.end()) return found->second;
  ir::Inst inst = code.fn[value];
  if (inst.op == Op::Phi) return known[value] = first_value_of(code, inst.operands[0], known);
  if (!ir::is_arithmetic(inst.op)) return code.constant(inst.type, 0);
  for (ValueId& operand : inst.operands) operand = first_value_of(code, operand, known);
  return known[value] = code.emit(inst.op, inst.type, std::move(inst.operands), inst.immediate);
}

// Fails unless the Long is an Int. As a bounds check, the host can make the test for all iterations.
void check_fits_int(Code& code, ValueId value) {
  const ValueId unsigned_value = code.emit(Op::Sub, Type::Long, {value, code.constant(Type::Long, INT32_MIN)});
  const ValueId high = code.emit(Op::Shr, Type::Long, {unsigned_value, code.integer(32)});
  code.emit(Op::CheckBounds, Type::Void, {code.emit(Op::Convert, Type::Int, {high}), code.integer(1)});
}

void check_not_negative(Code& code, ValueId value) {
  const ValueId sign = code.emit(Op::Shr, Type::Long, {value, code.integer(63)});
  code.emit(Op::CheckBounds, Type::Void, {code.emit(Op::Convert, Type::Int, {sign}), code.integer(1)});
}

// Fails unless so many bytes from `offset` on lie within `length`. The first two checks rule out overflow.
void check_within(Code& code, ValueId offset, ValueId bytes, ValueId length) {
  const ValueId rest = code.emit(Op::Sub, Type::Long, {length, offset});
  for (const ValueId value : {offset, bytes, rest, code.emit(Op::Sub, Type::Long, {rest, bytes})}) {
    check_not_negative(code, value);
  }
}

bool is_fixed(const Value& object) {
  return object.cases.size() == 1 && object.cases[0].kind == Referent::Kind::Member &&
         object.cases[0].number == kNoValue;
}

// One that the iteration has cut from a member is an opaque referent, so that any other use of it needs the CPU.
struct Slice {
  PathId whole;
  ValueId offset;
  ValueId length;

  static std::optional<Slice> of(const Value& segment) {
    if (segment.cases.size() != 1) return std::nullopt;
    const Referent& referent = segment.cases[0];
    if (referent.kind != Referent::Kind::Opaque || referent.parts.empty()) return std::nullopt;
    return Slice{referent.id, referent.parts[0].id, referent.parts[1].id};
  }
  Value as_value(const Code& code) const {
    return Value::of(
        {Referent::Kind::Opaque, whole, ClassId::None, kNoValue, {code.primitive(offset), code.primitive(length)}});
  }
};

constexpr char kSegment[] = "a segment";
constexpr char kUseOneSegment[] = "index one large segment";

}  // namespace

PathId Translator::fixed_path_of(const Value& reference, const std::string& what, const std::string& fix) {
  const Value object = code_.non_null(reference);
  if (!is_fixed(object)) code_.abandon(Reason::Unsupported, what + " differs between iterations", fix);
  return object.cases[0].id;
}

InputId Translator::window_for(PathId segment, ValueId offset) {
  if (!members_.needs_windows(segment)) return kNoInput;
  std::map<ValueId, ValueId> known;
  const ValueId first =
      code_.emit(Op::Max, Type::Long, {first_value_of(code_, offset, known), code_.constant(Type::Long, 0)});
  const ValueId origin = code_.emit(Op::And, Type::Long, {first, code_.constant(Type::Long, -kBytesBetweenWindows)});
  return members_.derive(code_.fn, origin, "the start of a window");
}

ValueId Translator::divide_aligned(ValueId offset, int64_t alignment) {
  if (const ValueId plain = quotient_of(code_, offset, alignment); plain != kNoValue) return plain;
  const ValueId rest = code_.emit(Op::And, Type::Long, {offset, code_.constant(Type::Long, alignment - 1)});
  code_.require(code_.compare(ir::Condition::Eq, rest, code_.constant(Type::Long, 0)));
  const ValueId quotient =
      code_.emit(Op::Shr, Type::Long, {offset, code_.integer(std::countr_zero(static_cast<uint64_t>(alignment)))});
  if (!code_.is_host(offset)) divisions_.push_back({code_.fn.blocks[code_.flow.block].insts.end()[-2], quotient});
  return quotient;
}

// A variable of the root needs a place in the frame.
void Translator::simplify_divisions(ir::Function& fn) {
  const ValueId state = find_state(fn, fn.blocks[ir::kEntry].successors[0]);
  ir::distribute_divisions(fn, divisions_, [&](ValueId phi, ValueId start) {
    const InputId input = members_.derive(fn, start, "an index into a segment");
    members_.heap_plan.inputs[input].is_written = true;
    fn[state].operands.resize(members_.heap_plan.inputs.size(), kNoValue);
    fn[state].operands[input] = phi;
    return fn.add(ir::kEntry, {Op::Param, fn[phi].type, {}, input});
  });
}

std::optional<Value> Translator::call_for_segment(const classfile::MemberRef& method, Values arguments) {
  // As a constant, it shows which offsets are aligned.
  if (method.class_name.starts_with("java/lang/foreign/ValueLayout") && method.name == "byteSize" &&
      is_fixed(arguments[0])) {
    const std::optional<ValueLayout> layout = members_.layout_of(arguments[0].cases[0].id);
    if (layout && layout->carrier != Element::Reference)
      return code_.primitive(code_.constant(Type::Long, classfile::size_of(layout->carrier)));
  }
  if (method.class_name != "java/lang/foreign/MemorySegment") return std::nullopt;
  if (const Element carrier = accessed_by(method); carrier != Element::Void)
    return access_segment(method.name, carrier, arguments);
  if (method.name == "asSlice" && (method.descriptor.starts_with("(J)") || method.descriptor.starts_with("(JJ)")))
    return slice_segment(arguments);
  const std::optional<Slice> slice = method.name == "byteSize" ? Slice::of(arguments[0]) : std::nullopt;
  return slice ? std::optional(code_.primitive(slice->length)) : std::nullopt;
}

// The arguments are the segment, an offset, and perhaps a length.
Value Translator::slice_segment(Values arguments) {
  std::optional<Slice> outer = Slice::of(arguments[0]);
  if (!outer) {
    const PathId whole = fixed_path_of(arguments[0], kSegment, kUseOneSegment);
    const ClassId klass = world_.find_class(ClassId::None, "jdk/internal/foreign/AbstractMemorySegmentImpl");
    outer = {whole, code_.constant(Type::Long, 0), heap_.get_field(arguments[0], field_named(klass, "length")).id};
  }
  const ValueId offset = arguments[1].id;
  const bool has_length = arguments.size() > 2;
  check_within(code_, offset, has_length ? arguments[2].id : code_.constant(Type::Long, 0), outer->length);
  const ValueId length = has_length ? arguments[2].id : code_.emit(Op::Sub, Type::Long, {outer->length, offset});
  return Slice{outer->whole, code_.emit(Op::Add, Type::Long, {outer->offset, offset}), length}.as_value(code_);
}

RawPlace Translator::place_in_segment(const Value& whole_or_slice, ValueLayout layout, ValueId where, bool is_indexed,
                                      int32_t count) {
  const std::optional<Slice> slice = Slice::of(whole_or_slice);
  const PathId segment = slice ? slice->whole : fixed_path_of(whole_or_slice, kSegment, kUseOneSegment);
  const int32_t size = classfile::size_of(layout.carrier);
  heap_.use_shared_memory();

  const auto arithmetic = [&](Op op, ValueId value, int64_t constant) {
    return constant == 1 ? value : code_.emit(op, Type::Long, {value, code_.constant(Type::Long, constant)});
  };
  ValueId offset = arithmetic(Op::Mul, where, is_indexed ? size : 1);
  if (slice) {
    check_within(code_, offset, code_.constant(Type::Long, int64_t{size} * count), slice->length);
    offset = code_.emit(Op::Add, Type::Long, {slice->offset, offset});
  }
  int64_t unit = layout.alignment;
  ValueId units = is_indexed && !slice ? where
                  : unit < size        ? quotient_at_entry(code_, members_, offset, size)
                                       : kNoValue;
  if (units != kNoValue) {
    unit = size;
  } else {
    units = arithmetic(Op::Mul, divide_aligned(offset, unit), std::max<int64_t>(unit / size, 1));
    unit = std::min<int64_t>(unit, size);
  }

  const InputId window = window_for(segment, offset);
  const ValueId origin = window != kNoInput ? members_.parameter(window) : code_.constant(Type::Long, 0);
  check_fits_int(code_, code_.emit(Op::Sub, Type::Long, {offset, origin}));
  units = code_.emit(Op::Sub, Type::Long, {units, arithmetic(Op::Div, origin, unit)});
  RawPlace place(code_, members_, {segment, true, window},
                 {code_.emit(Op::Convert, Type::Int, {units}), static_cast<int32_t>(unit)},
                 layout.carrier == Element::Boolean ? Element::Byte : layout.carrier);
  int64_t& strictest = members_.heap_plan.inputs[place.memory()].alignment;
  strictest = std::max(strictest, layout.alignment);
  return place;
}

// The arguments are the segment, a layout, an offset or an index, and a value to set.
Value Translator::access_segment(std::string_view accessor, Element carrier, Values arguments) {
  const PathId of_layout = fixed_path_of(arguments[1], "a layout", "keep it in a constant");
  const int32_t size = classfile::size_of(carrier);
  const std::optional<ValueLayout> layout =
      members_.is_live() ? members_.layout_of(of_layout) : ValueLayout{carrier, size};
  const bool is_indexed = accessor.ends_with("AtIndex");
  if (!layout || layout->carrier != carrier || layout->alignment > (is_indexed ? size : kBytesBetweenWindows)) {
    code_.abandon(Reason::Unsupported, "a layout is aligned too strictly", "align it to its size");
  }
  RawPlace place = place_in_segment(arguments[0], *layout, arguments[2].id, is_indexed);
  place.check_bounds();

  const ValueId is_big_endian = code_.integer(layout->is_big_endian ? 1 : 0);
  if (accessor.starts_with("set")) {
    place.store(code_.narrowed(arguments[3], carrier).id, is_big_endian);
    return Value{};
  }
  const ValueId value = place.load(is_big_endian);
  if (carrier != Element::Boolean) return code_.primitive(value);
  return code_.primitive(code_.to_flag(code_.compare(ir::Condition::Ne, value, code_.integer(0))));
}

}  // namespace craton::analyzer::flat
