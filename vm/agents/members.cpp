// JVMTI's functions on fields and methods.
#include "vm/agents/entry.hpp"

namespace craton::vm::agents {
namespace {

template <typename M>
void describe(const M& member, char** name, char** descriptor, char** generic) {
  if (name != nullptr) *name = copy_text(member.name);
  if (descriptor != nullptr) *descriptor = copy_text(member.descriptor);
  if (generic != nullptr) *generic = copy_generic_signature(jdk::Declaration(member));
}

template <typename M>
bool is_synthetic(const M& member) {
  return member.is(classfile::kSynthetic) || jdk::Declaration(member).find("Synthetic");
}

void get_field_name(Call& /*call*/, Class& /*klass*/, Field& field, char** name, char** descriptor, char** generic) {
  describe(field, name, descriptor, generic);
}

void get_field_holder(Call& call, Class& /*klass*/, Field& field, jclass& result) {
  result = call.local(*field.holder);
}

void get_field_modifiers(Call& /*call*/, Class& /*klass*/, Field& field, jint& result) { result = field.access; }

void is_field_synthetic(Call& /*call*/, Class& /*klass*/, Field& field, jboolean& result) {
  result = is_synthetic(field);
}

void get_method_name(Call& /*call*/, Method& method, char** name, char** descriptor, char** generic) {
  describe(method, name, descriptor, generic);
}

void get_method_holder(Call& call, Method& method, jclass& result) { result = call.local(*method.holder); }

void get_method_modifiers(Call& /*call*/, Method& method, jint& result) { result = method.access; }

void is_method_synthetic(Call& /*call*/, Method& method, jboolean& result) { result = is_synthetic(method); }

void is_method_native(Call& /*call*/, Method& method, jboolean& result) { result = method.is(classfile::kNative); }

void is_method_obsolete(Call& /*call*/, Method& method, jboolean& result) { result = method.is_obsolete(); }

// A method's code, with its lines and the names of its locals as they were last given.
struct Source {
  explicit Source(const Method& method) : file(*method.latest_source().file) {
    require(!method.is(classfile::kNative), JVMTI_ERROR_NATIVE_METHOD);
    if (const std::optional<classfile::Code>& own = file.methods[method.index].code) code = *own;
  }

  // Those of every table of that name, each of `bytes`.
  std::vector<const uint8_t*> entries(std::string_view table, size_t bytes) const {
    std::vector<const uint8_t*> found;
    code.attributes.for_each(file.pool, [&](std::string_view name, classfile::Bytes body) {
      for (size_t at = 2; name == table && at + bytes <= body.size(); at += bytes) found.push_back(&body[at]);
    });
    return found;
  }

  char* text(const uint8_t* index) const {
    const uint16_t entry = classfile::read_u16(index);
    return copy_text(file.pool.tag(entry) == classfile::Tag::Utf8 ? file.pool.utf8(entry) : "");
  }

  const classfile::ClassFile& file;
  classfile::Code code;  // Empty for an abstract method.
};

void get_max_locals(Call& /*call*/, Method& method, jint& result) { result = Source(method).code.max_locals; }

void get_argument_slots(Call& /*call*/, Method& method, jint& result) {
  require(!method.is(classfile::kNative), JVMTI_ERROR_NATIVE_METHOD);
  result = method.argument_slots;
}

void get_extent(Call& /*call*/, Method& method, jlocation& first, jlocation& last) {
  last = std::ssize(Source(method).code.bytecode) - 1;
  first = last >= 0 ? 0 : -1;
}

void get_bytecodes(Call& /*call*/, Method& method, jint& count, unsigned char*& result) {
  copy_list(Source(method).code.bytecode, count, result);
}

void get_lines(Call& /*call*/, Method& method, jint& count, jvmtiLineNumberEntry*& result) {
  const std::vector<const uint8_t*> entries = Source(method).entries("LineNumberTable", 4);
  require(!entries.empty(), JVMTI_ERROR_ABSENT_INFORMATION);
  copy_list(entries, count, result, [](const uint8_t* entry) {
    return jvmtiLineNumberEntry{classfile::read_u16(entry), classfile::read_u16(entry + 2)};
  });
}

// An entry of either table is a start, a length, a name, a type and a slot.
void get_variables(Call& /*call*/, Method& method, jint& count, jvmtiLocalVariableEntry*& result) {
  using classfile::read_u16;
  const Source source(method);
  require(source.code.attributes.find(source.file.pool, "LocalVariableTable").has_value(),
          JVMTI_ERROR_ABSENT_INFORMATION);
  const std::vector<const uint8_t*> generics = source.entries("LocalVariableTypeTable", 10);
  const auto place_of = [](const uint8_t* entry) { return std::pair(classfile::read_u32(entry), read_u16(entry + 8)); };
  copy_list(source.entries("LocalVariableTable", 10), count, result, [&](const uint8_t* entry) {
    const auto generic = std::ranges::find(generics, place_of(entry), place_of);
    return jvmtiLocalVariableEntry{read_u16(entry),
                                   read_u16(entry + 2),
                                   source.text(entry + 4),
                                   source.text(entry + 6),
                                   generic != generics.end() ? source.text(*generic + 6) : nullptr,
                                   read_u16(entry + 8)};
  });
}

}  // namespace

void add_member_functions(FunctionTable& table) {
  table.GetFieldName = entry<get_field_name>;
  table.GetFieldDeclaringClass = entry<get_field_holder>;
  table.GetFieldModifiers = entry<get_field_modifiers>;
  table.IsFieldSynthetic = entry<is_field_synthetic>;
  table.GetMethodName = entry<get_method_name>;
  table.GetMethodDeclaringClass = entry<get_method_holder>;
  table.GetMethodModifiers = entry<get_method_modifiers>;
  table.IsMethodSynthetic = entry<is_method_synthetic>;
  table.IsMethodNative = entry<is_method_native>;
  table.IsMethodObsolete = entry<is_method_obsolete>;
  table.GetMaxLocals = entry<get_max_locals>;
  table.GetArgumentsSize = entry<get_argument_slots>;
  table.GetMethodLocation = entry<get_extent>;
  table.GetBytecodes = entry<get_bytecodes>;
  table.GetLineNumberTable = entry<get_lines>;
  table.GetLocalVariableTable = entry<get_variables>;
}

}  // namespace craton::vm::agents
