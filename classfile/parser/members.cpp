#include <utility>

#include "classfile/descriptor.hpp"
#include "classfile/parser/access_flags.hpp"
#include "classfile/parser/parser.hpp"

namespace craton::classfile {
namespace {

constexpr uint32_t kMaxCodeLength = 65535;

// Reads a count of items, refusing one that the rest of the input is too short for before memory is set aside.
uint16_t read_count(ByteReader& in, size_t least_item_size) {
  const uint16_t count = in.u16();
  ByteReader(in).take(count * least_item_size);
  return count;
}

template <typename Member>
void check_distinct(const std::vector<Member>& members, std::string_view kind) {
  std::vector<std::pair<std::string_view, std::string_view>> keys;
  keys.reserve(members.size());
  for (const Member& member : members) keys.emplace_back(member.name, member.descriptor);
  if (const auto* twice = find_duplicate(keys)) malformed("Duplicate {} {} {}", kind, twice->first, twice->second);
}

Tag constant_tag(std::string_view descriptor) {
  if (descriptor == "Ljava/lang/String;") return Tag::String;
  if (descriptor == "J") return Tag::Long;
  if (descriptor == "F") return Tag::Float;
  if (descriptor == "D") return Tag::Double;
  if (descriptor.size() != 1) malformed("A field of type {} cannot have a ConstantValue", descriptor);
  return Tag::Integer;
}

void check_parameters(const MethodInfo& method) {
  size_t slots = (method.access & kStatic) != 0 ? 0 : 1;
  for_each_parameter(method.descriptor, [&](std::string_view parameter) {
    slots += slot_count(type_of(parameter));
    if (slots > kMaxParameterSlots) malformed("Method {} has more than 255 slots of parameters", method.name);
  });
  if (method.code && slots > method.code->max_locals) malformed("The parameters of {} exceed max_locals", method.name);
}

void check_line_numbers(const Code& code, ByteReader& body) {
  for (uint16_t count = body.u16(); count > 0; --count) {
    const uint16_t start = read_u16(body.take(4).data());
    if (start >= code.bytecode.size()) malformed("A line number starts at {}, outside the code", start);
  }
  body.expect_end();
}

}  // namespace

void Parser::parse_fields() {
  file_.fields.resize(read_count(in_, 8));
  for (FieldInfo& field : file_.fields) parse_field(field);
  if (strict_) check_distinct(file_.fields, "field");
}

void Parser::parse_field(FieldInfo& field) {
  field.access = in_.u16() & kFieldFlags;
  field.name = text(in_.u16(), Grammar::FieldName);
  field.descriptor = text(in_.u16(), Grammar::FieldDescriptor);
  if (strict_ && !legal_field_flags(field.access, file_)) {
    malformed("Illegal modifiers {:#06x} on field {}", field.access, field.name);
  }
  field.attributes = parse_attributes(in_, kInField, [&](Attribute attribute, ByteReader& body) {
    if (attribute == Attribute::ConstantValue && (field.access & kStatic) != 0) {
      field.constant_value = constant_value(field, body);
    }
  });
}

uint16_t Parser::constant_value(const FieldInfo& field, ByteReader& body) const {
  if (field.constant_value != 0) malformed("Multiple ConstantValue attributes");
  const uint16_t index = entry(body.u16(), constant_tag(field.descriptor), "a field's value");
  body.expect_end();
  return index;
}

void Parser::parse_methods() {
  file_.methods.resize(read_count(in_, 8));
  for (MethodInfo& method : file_.methods) parse_method(method);
  if (strict_) check_distinct(file_.methods, "method");
}

void Parser::parse_method(MethodInfo& method) {
  const uint16_t flags = in_.u16() & kMethodFlags;
  method.name = text(in_.u16(), Grammar::MethodName);
  const uint16_t descriptor = in_.u16();
  check_method_type(method.name, descriptor);
  method.descriptor = pool_.utf8(descriptor);
  method.access = method_flags(flags, method.name);
  method.attributes = parse_attributes(in_, kInMethod, [&](Attribute attribute, ByteReader& body) {
    if (attribute == Attribute::Code) parse_code(method.code.emplace(), body);
  });
  const bool bodiless = (method.access & (kNative | kAbstract)) != 0;
  if (bodiless && method.code) malformed("Native or abstract method {} has a Code attribute", method.name);
  if (!bodiless && !method.code) malformed("Method {} has no Code attribute", method.name);
  if (strict_) check_parameters(method);
}

uint16_t Parser::method_flags(uint16_t written, std::string_view name) const {
  if (name == kInitializerName) {
    if (version() >= kJava7 && (written & kStatic) == 0) malformed("Method <clinit> is not static");
    return kStatic;
  }
  if (!strict_) return written;
  const bool constructor = name == kConstructorName;
  if (constructor && (file_.access & kInterface) != 0) malformed("An interface cannot have a constructor");
  if (!legal_method_flags(written, constructor, file_)) {
    malformed("Illegal modifiers {:#06x} on method {}", written, name);
  }
  return written;
}

void Parser::parse_code(Code& code, ByteReader& in) {
  code.max_stack = in.u16();
  code.max_locals = in.u16();
  const uint32_t length = in.u32();
  if (length == 0 || length > kMaxCodeLength) malformed("Illegal code length {}", length);
  code.bytecode = in.take(length);

  code.handlers.resize(read_count(in, 8));
  for (ExceptionHandler& handler : code.handlers) {
    handler = {in.u16(), in.u16(), in.u16(), optional_entry(in.u16(), Tag::Class, "a catch type")};
    if (handler.start >= handler.end || handler.end > length || handler.handler >= length) {
      malformed("Illegal exception handler at {} for {} to {}", handler.handler, handler.start, handler.end);
    }
  }

  std::vector<VariableKey> plain;
  std::vector<VariableKey> generic;
  code.attributes = parse_attributes(in, kInCode, [&](Attribute attribute, ByteReader& body) {
    if (!strict_) return;
    if (attribute == Attribute::LineNumberTable) check_line_numbers(code, body);
    if (attribute == Attribute::LocalVariableTable) check_variables(code, body, false, plain);
    if (attribute == Attribute::LocalVariableTypeTable) check_variables(code, body, true, generic);
  });
  in.expect_end();
  if (!plain.empty() && version() >= kJava5) check_variables_agree(plain, generic);
}

void Parser::check_variables(const Code& code, ByteReader& body, bool generic, std::vector<VariableKey>& keys) {
  for (uint16_t count = body.u16(); count > 0; --count) {
    const size_t start = body.u16();
    const size_t length = body.u16();
    const uint16_t name_index = body.u16();
    const uint16_t type = entry(body.u16(), Tag::Utf8, "a local variable's type");
    const uint16_t slot = body.u16();
    const std::string_view name = text(name_index, Grammar::FieldName);
    const int slots = generic ? 1 : slot_count(type_of(text(type, Grammar::FieldDescriptor)));
    if (start >= code.bytecode.size() || start + length > code.bytecode.size()) {
      malformed("Local variable {} lives outside the code", name);
    }
    if (slot + slots > code.max_locals) malformed("Local variable {} exceeds max_locals", name);
    keys.push_back(start << 48 | length << 32 | VariableKey{slot} << 16 | name_index);
  }
  body.expect_end();
}

void Parser::check_variables_agree(std::vector<VariableKey>& plain, std::vector<VariableKey>& generic) const {
  auto name = [&](VariableKey key) { return pool_.utf8(static_cast<uint16_t>(key)); };
  for (std::vector<VariableKey>* table : {&plain, &generic}) {
    if (const VariableKey* twice = find_duplicate(*table)) malformed("Duplicate local variable {}", name(*twice));
  }
  for (const VariableKey key : generic) {
    if (!std::ranges::binary_search(plain, key)) malformed("Local variable {} has only a generic type", name(key));
  }
}

}  // namespace craton::classfile
