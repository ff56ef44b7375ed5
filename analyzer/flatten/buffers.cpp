// NIO buffers. Their own code is inlined, so it settles the limit, the position, the byte order and who may write. One
// that keeps its elements in an array of their type needs no more. Any other is a raw range.

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/flatten/objects/raw_range.hpp"
#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Element;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Offset = RawPlace::Offset;

constexpr std::string_view kBuffer = "java/nio/Buffer";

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
  // The host sees to the session of a range that is accessed.
  if (name == "scope" || name == "session") return Value::null();
  if ((name == "checkScope" || name == "checkSession") && members_.is_live() && field("segment") != Value::null()) {
    code_.abandon(Reason::Invoke, "it tests whether the arena of a buffer is open",
                  "get and put one element at a time");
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
  const PathId buffer = fixed_path_of(receiver, "a direct buffer or a view", "index one large buffer");
  const auto field = [&](std::string_view name) {
    return heap_.get_field(receiver, field_named(world_.find_class(ClassId::None, kBuffer), name));
  };
  std::optional<Offset> offset = offset_from(code_, field("address").id, arguments[3].id);
  const int32_t size = classfile::size_of(element);
  if (!offset || offset->size > size) return std::nullopt;

  heap_.use_shared_memory();
  // The buffer has checked the index, but neither a quotient of it, whose product may have wrapped, nor its session.
  bool needs_check = members_.is_live() && field("segment") != Value::null();
  if (const ValueId quotient = quotient_at_entry(code_, members_, offset->count, size / offset->size);
      quotient != kNoValue) {
    needs_check |= offset->size != size;
    offset = {quotient, size};
  }
  RawPlace place(code_, members_, {buffer}, *offset, element);
  if (needs_check) place.check_bounds();
  const bool writes = accessor.info->name.starts_with("put");
  const ValueId is_big_endian = arguments.size() == (writes ? 6 : 5) ? arguments.back().id : code_.integer(0);
  if (!writes) return code_.primitive(place.load(is_big_endian));
  place.store(arguments[4].id, is_big_endian);
  return Value{};
}

}  // namespace craton::analyzer::flat
