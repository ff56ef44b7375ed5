// NIO buffers. Their own code is inlined, so it settles the limit, the position, the byte order and who may write. One
// that keeps its elements in an array of their type needs no more. Any other ends in an access at an address, which
// becomes one to an array that lies over the buffer's memory.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Element;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;

constexpr std::string_view kBuffer = "java/nio/Buffer";

// `count` units of `size` bytes.
struct Offset {
  ValueId count;
  int32_t size;
};

// What the buffer's code has added to its address, which is an int that has been widened and perhaps shifted.
std::optional<Offset> offset_from(Code& code, ValueId address, ValueId sum) {
  const std::vector<ValueId> terms = code.fn[sum].operands;
  if (code.fn[sum].op != Op::Add || std::ranges::count(terms, address) != 1) return std::nullopt;
  ValueId term = terms[terms[0] == address ? 1 : 0];
  if (const std::optional<ir::Bits> bytes = code.fn.constant(term)) return Offset{code.integer(*bytes), 1};
  int32_t size = 1;
  if (const ir::Inst& shift = code.fn[term]; shift.op == Op::Shl && code.fn.constant(shift.operands[1])) {
    size <<= *code.fn.constant(shift.operands[1]);
    term = shift.operands[0];
  }
  return code.fn[term].op == Op::Convert ? std::optional(Offset{code.fn[term].operands[0], size}) : std::nullopt;
}

// A value that times `divisor` wraps to `value`, if the way in which that is computed shows one.
ValueId quotient_of(Code& code, ValueId value, int32_t divisor, int depth = 8) {
  const ir::Inst inst = code.fn[value];
  if (inst.op == Op::Const) return inst.immediate % divisor == 0 ? code.integer(inst.immediate / divisor) : kNoValue;
  if (depth == 0 || (inst.op != Op::Add && inst.op != Op::Sub && inst.op != Op::Mul && inst.op != Op::Shl)) {
    return kNoValue;
  }
  const ValueId left = inst.operands[0];
  const ValueId right =
      inst.op == Op::Shl ? code.emit(Op::Shl, Type::Int, {code.integer(1), inst.operands[1]}) : inst.operands[1];
  if (right == value) return kNoValue;
  const ValueId of_left = quotient_of(code, left, divisor, depth - 1);
  const ValueId of_right = quotient_of(code, right, divisor, depth - 1);
  if (inst.op == Op::Add || inst.op == Op::Sub) {
    return of_left != kNoValue && of_right != kNoValue ? code.emit(inst.op, Type::Int, {of_left, of_right}) : kNoValue;
  }
  if (of_left != kNoValue) return code.emit(Op::Mul, Type::Int, {of_left, right});
  return of_right != kNoValue ? code.emit(Op::Mul, Type::Int, {left, of_right}) : kNoValue;
}

// Where one access goes: to an element of its own type, or else byte by byte, the lowest first.
class Place {
 public:
  Place(Code& code, Members& members, PathId buffer, Offset offset, Element element)
      : code_(code), members_(members), element_(element), size_(classfile::size_of(element)) {
    const bool is_scaled = offset.size == size_;
    index_ = is_scaled ? offset.count : quotient_of(code, offset.count, size_ / offset.size);
    memory_ = members.memory_of(buffer, index_ != kNoValue ? element : Element::Byte);
    if (!is_whole()) {
      index_ = code.emit(Op::Mul, Type::Int, {offset.count, code.integer(offset.size)});
    } else if (!is_scaled) {
      // The buffer has checked the product, which may have wrapped.
      code.emit(Op::CheckBounds, Type::Void, {index_, code.emit(Op::Length, Type::Int, {members.parameter(memory_)})});
    }
  }

  ValueId load() {
    if (is_whole()) return members_.load(memory_, index_);
    ValueId bits = code_.constant(bits_type(), 0);
    for (int32_t i = 0; i < size_; ++i) {
      const ValueId byte = code_.emit(Op::And, Type::Int, {members_.load(memory_, index_of(i)), code_.integer(0xFF)});
      const ValueId shifted = code_.emit(Op::Shl, bits_type(), {converted(byte, bits_type()), code_.integer(8 * i)});
      bits = code_.emit(Op::Or, bits_type(), {bits, shifted});
    }
    if (bits_type() != ir::type_of(element_)) return code_.emit(Op::Bitcast, ir::type_of(element_), {bits});
    return code_.narrowed(code_.primitive(bits), element_).id;
  }

  void store(ValueId value) {
    if (is_whole()) return members_.store(memory_, index_, value);
    if (bits_type() != ir::type_of(element_)) value = code_.emit(Op::Bitcast, bits_type(), {value});
    for (int32_t i = 0; i < size_; ++i) {
      const ValueId shifted = code_.emit(Op::Ushr, bits_type(), {value, code_.integer(8 * i)});
      members_.store(memory_, index_of(i), converted(shifted, Type::Int));
    }
  }

 private:
  bool is_whole() const { return members_.heap_plan.inputs[memory_].element == element_; }
  Type bits_type() const { return size_ == 8 ? Type::Long : Type::Int; }
  ValueId index_of(int32_t byte) { return code_.emit(Op::Add, Type::Int, {index_, code_.integer(byte)}); }
  ValueId converted(ValueId value, Type type) {
    return code_.fn[value].type == type ? value : code_.emit(Op::Convert, type, {value});
  }

  Code& code_;
  Members& members_;
  const Element element_;
  const int32_t size_;
  ValueId index_;
  InputId memory_;
};

// The integer with its bytes reversed, if the flag is set.
ValueId in_order(Code& code, ValueId value, Element element, ValueId is_big_endian) {
  const Type type = ir::type_of(element);
  const ir::Intrinsic reverse_bytes = *ir::find_intrinsic(
      {0, classfile::box_class(element_for(type)), "reverseBytes", type == Type::Long ? "(J)J" : "(I)I"});
  ValueId reversed = ir::emit_formula(code.fn, code.flow.block, reverse_bytes, {&value, 1}, code.position);
  if (ir::is_narrow(element)) {
    reversed = code.narrowed(code.primitive(code.emit(Op::Shr, type, {reversed, code.integer(16)})), element).id;
  }
  return code.emit(Op::Select, type,
                   {code.compare(ir::Condition::Ne, is_big_endian, code.integer(0)), reversed, value});
}

// What ScopedMemoryAccess.getInt, putIntUnaligned and their kin access, or Void for any other of its methods.
Element accessed_by(const classfile::MethodInfo& method, const classfile::MethodDescriptor& parts) {
  const bool writes = method.name.starts_with("put");
  if (parts.parameters.size() < (writes ? 4 : 3) || parts.parameters[2] != "J") return Element::Void;
  const Element element = classfile::type_of(writes ? parts.parameters[3] : parts.result);
  if (element == Element::Void || element == Element::Reference || element == Element::Boolean) return Element::Void;
  const std::string_view keyword = classfile::keyword(element);
  const std::string plain =
      fmt::format("{}{:c}{}", writes ? "put" : "get", std::toupper(keyword[0]), keyword.substr(1));
  return method.name == plain || (method.name == plain + "Unaligned" && ir::is_integer(ir::type_of(element)))
             ? element
             : Element::Void;
}

}  // namespace

bool Translator::is_buffer(ClassId klass) {
  return world_.file_of(klass)->name.starts_with("java/nio/") &&
         world_.is_subtype(klass, world_.find_class(ClassId::None, kBuffer));
}

std::optional<Value> Translator::call_for_buffer(const Method& target, Values arguments) {
  const std::string_view holder = world_.file_of(target.holder)->name;
  const std::string_view name = target.info->name;
  if (holder == "jdk/internal/misc/ScopedMemoryAccess") return access_buffer(target, arguments);
  if (holder != kBuffer) return std::nullopt;
  const auto field = [&](std::string_view wanted) {
    return heap_.get_field(arguments[0], field_named(target.holder, wanted));
  };

  // As a bounds check, the host can make the test for all iterations.
  if (name == "checkIndex") {
    ValueId limit = field("limit").id;
    if (arguments.size() == 3) {
      const ValueId beyond_first = code_.emit(Op::Sub, Type::Int, {arguments[2].id, code_.integer(1)});
      limit = code_.emit(Op::Sub, Type::Int, {limit, beyond_first});
    }
    code_.emit(Op::CheckBounds, Type::Void,
               {arguments[1].id, code_.emit(Op::Max, Type::Int, {limit, code_.integer(0)})});
    return arguments[1];
  }
  // A session may belong to one thread, or be closed while a kernel runs.
  if (name == "scope" || name == "session") {
    if (!members_.is_live() || field("segment") == Value::null()) return Value::null();
    code_.abandon(Reason::Invoke, "a buffer belongs to a memory segment", "use ByteBuffer.allocateDirect");
  }
  return std::nullopt;
}

// The arguments are the receiver, a session, a base, an offset, a value to put, and whether it is big-endian.
std::optional<Value> Translator::access_buffer(const Method& accessor, Values arguments) {
  const Element element = accessed_by(*accessor.info, classfile::split_method_descriptor(accessor.info->descriptor));
  if (element == Element::Void || !is_buffer(top_->method.holder) || top_->method.is(classfile::kStatic) ||
      arguments[1] != Value::null()) {
    return std::nullopt;
  }
  const Value& receiver = top_->arguments[0];
  const Referent& buffer = receiver.cases[0];
  if (receiver.cases.size() != 1 || buffer.kind != Referent::Kind::Member || buffer.number != kNoValue) {
    code_.abandon(Reason::Unsupported, "a direct buffer or a view differs between iterations",
                  "index one large buffer");
  }
  const Value address = heap_.get_field(receiver, field_named(world_.find_class(ClassId::None, kBuffer), "address"));
  const std::optional<Offset> offset = offset_from(code_, address.id, arguments[3].id);
  if (!offset || offset->size > classfile::size_of(element)) return std::nullopt;

  heap_.use_shared_memory();
  Place place(code_, members_, buffer.id, *offset, element);
  const bool writes = accessor.info->name.starts_with("put");
  const auto ordered = [&](ValueId value) {
    return arguments.size() == (writes ? 6 : 5) ? in_order(code_, value, element, arguments.back().id) : value;
  };
  if (!writes) return code_.primitive(ordered(place.load()));
  place.store(ordered(arguments[4].id));
  return Value{};
}

}  // namespace craton::analyzer::flat
