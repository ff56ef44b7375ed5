#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "classfile/byte_reader.hpp"
#include "classfile/class_file.hpp"
#include "classfile/names.hpp"

namespace craton::classfile {

// The attributes that format checking looks into or counts (JVMS 4.7). Any other is skipped.
enum class Attribute : uint8_t {
  Other,
  Code,
  LineNumberTable,
  LocalVariableTable,
  LocalVariableTypeTable,
  StackMapTable,
  ConstantValue,
  Exceptions,
  Signature,
  SourceFile,
  InnerClasses,
  EnclosingMethod,
  BootstrapMethods,
  NestHost,
  NestMembers,
  PermittedSubclasses,
  Record,
  MethodParameters,
  Deprecated,
  Synthetic,
  SourceDebugExtension,
  AnnotationDefault,
  RuntimeVisibleAnnotations,
  RuntimeInvisibleAnnotations,
  RuntimeVisibleParameterAnnotations,
  RuntimeInvisibleParameterAnnotations,
  RuntimeVisibleTypeAnnotations,
  RuntimeInvisibleTypeAnnotations,
};

// Where an attribute stands. It means nothing in a place that the specification does not give it.
enum Place : uint8_t { kInClass = 1, kInField = 2, kInMethod = 4, kInCode = 8, kInComponent = 16 };

// Fills in a ClassFile from its bytes in one pass. Throws Malformed, or FormatError for the other kinds of failure.
class Parser {
 public:
  Parser(ClassFile& file, const ParseOptions& options)
      : file_(file), pool_(file.pool), options_(options), strict_(!options.trusted), in_(file.bytes) {}

  void parse();

 private:
  // What has been worked out about a Utf8 entry, so that it is worked out once however often the entry is used.
  struct TextFacts {
    uint8_t grammars = 0;  // A bit for each Grammar that it matches.
    std::optional<Attribute> attribute;
  };

  // A row of a local-variable table: start, length, name and slot.
  using VariableKey = uint64_t;

  // parser.cpp
  void parse_version();
  void parse_header();
  uint16_t class_flags(uint16_t written, uint16_t defined) const;
  std::string_view named_class(std::string_view role);
  void parse_class_attribute(Attribute attribute, ByteReader& body);
  void parse_inner_classes(ByteReader& body);
  void parse_bootstrap_methods(ByteReader& body);
  void parse_record(ByteReader& body);
  std::vector<uint16_t> class_list(ByteReader& body, std::string_view role) const;

  // pool.cpp
  void parse_pool();
  void check_references(uint16_t index);
  void check_method_handle(uint16_t index) const;
  void check_meaning(uint16_t index);
  void check_method_type(std::string_view name, uint16_t descriptor);
  std::string_view text(uint16_t index, Grammar grammar);
  uint16_t entry(uint16_t index, Tag tag, std::string_view role) const {
    if (pool_.tag(index) != tag) wrong_entry(index, tag, role);
    return index;
  }
  uint16_t optional_entry(uint16_t index, Tag tag, std::string_view role) const {
    return index == 0 ? 0 : entry(index, tag, role);
  }
  [[noreturn]] static void wrong_entry(uint16_t index, Tag tag, std::string_view role);

  // members.cpp
  void parse_fields();
  void parse_field(FieldInfo& field);
  uint16_t constant_value(const FieldInfo& field, ByteReader& body) const;
  void parse_methods();
  void parse_method(MethodInfo& method);
  uint16_t method_flags(uint16_t written, std::string_view name) const;
  void parse_code(Code& code, ByteReader& in);
  void check_variables(const Code& code, ByteReader& body, bool generic, std::vector<VariableKey>& keys);
  void check_variables_agree(std::vector<VariableKey>& plain, std::vector<VariableKey>& generic) const;

  // attributes.cpp
  Attribute identify(uint16_t name_index, Place place, uint32_t& seen);
  void check_common_attribute(Attribute attribute, ByteReader& body) const;

  // Reads a table of attributes, and calls `visit(attribute, body)` for those that mean something at `place`.
  template <typename Visit>
  Attributes parse_attributes(ByteReader& in, Place place, Visit&& visit) {
    uint16_t count = in.u16();
    const Bytes start = in.rest();
    for (uint32_t seen = 0; count > 0; --count) {
      const uint16_t name = entry(in.u16(), Tag::Utf8, "an attribute's name");
      ByteReader body(in.take(in.u32()), pool_.utf8(name));
      const Attribute attribute = identify(name, place, seen);
      if (attribute == Attribute::Other) continue;
      if (strict_) check_common_attribute(attribute, body);
      visit(attribute, body);
    }
    return {start.first(start.size() - in.rest().size())};
  }

  uint16_t version() const { return file_.major_version; }

  ClassFile& file_;
  const ConstantPool& pool_;
  const ParseOptions& options_;
  const bool strict_;
  ByteReader in_;
  std::vector<TextFacts> text_facts_;
  size_t bootstrap_methods_used_ = 0;
  uint16_t module_entry_ = 0;  // Some Module or Package entry; only a module's descriptor may have one.
  bool has_nest_ = false;
};

// Sorts `items`, and returns one that occurs twice or null.
template <typename T>
const T* find_duplicate(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  const auto found = std::adjacent_find(items.begin(), items.end());
  return found == items.end() ? nullptr : &*found;
}

}  // namespace craton::classfile
