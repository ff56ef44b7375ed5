#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/constant_pool.hpp"
#include "support/result.hpp"

namespace craton::classfile {

inline constexpr uint16_t kPublic = 0x0001;
inline constexpr uint16_t kPrivate = 0x0002;
inline constexpr uint16_t kProtected = 0x0004;
inline constexpr uint16_t kStatic = 0x0008;
inline constexpr uint16_t kFinal = 0x0010;
inline constexpr uint16_t kSynchronized = 0x0020;
inline constexpr uint16_t kSuper = 0x0020;
inline constexpr uint16_t kVolatile = 0x0040;
inline constexpr uint16_t kBridge = 0x0040;
inline constexpr uint16_t kTransient = 0x0080;
inline constexpr uint16_t kVarargs = 0x0080;
inline constexpr uint16_t kNative = 0x0100;
inline constexpr uint16_t kInterface = 0x0200;
inline constexpr uint16_t kAbstract = 0x0400;
inline constexpr uint16_t kStrict = 0x0800;
inline constexpr uint16_t kSynthetic = 0x1000;
inline constexpr uint16_t kAnnotation = 0x2000;
inline constexpr uint16_t kEnum = 0x4000;
inline constexpr uint16_t kModule = 0x8000;

// The major versions at which the format's rules change.
inline constexpr uint16_t kJava1 = 45;
inline constexpr uint16_t kJava4 = 48;
inline constexpr uint16_t kJava5 = 49;
inline constexpr uint16_t kJava6 = 50;
inline constexpr uint16_t kJava7 = 51;
inline constexpr uint16_t kJava8 = 52;
inline constexpr uint16_t kJava9 = 53;
inline constexpr uint16_t kJava11 = 55;
inline constexpr uint16_t kJava12 = 56;
inline constexpr uint16_t kJava16 = 60;
inline constexpr uint16_t kJava17 = 61;
inline constexpr uint16_t kJava25 = 69;

// Attributes that few readers want stay as they are in the file: a run of (name index, length, body).
struct Attributes {
  Bytes entries;

  // The body of the first attribute of that name.
  std::optional<Bytes> find(const ConstantPool& pool, std::string_view name) const;

  // Calls `visit(name, body)` for each attribute in turn.
  template <typename Visit>
  void for_each(const ConstantPool& pool, Visit&& visit) const {
    constexpr size_t kHeader = 6;
    for (Bytes rest = entries; !rest.empty();) {
      const Bytes body = rest.subspan(kHeader, read_u32(&rest[2]));
      visit(pool.utf8(read_u16(rest.data())), body);
      rest = rest.subspan(kHeader + body.size());
    }
  }
};

struct ExceptionHandler {
  uint16_t start;
  uint16_t end;  // Exclusive.
  uint16_t handler;
  uint16_t catch_type;  // A Class entry, or 0 for any throwable.
};

struct Code {
  uint16_t max_stack = 0;
  uint16_t max_locals = 0;
  Bytes bytecode;
  std::vector<ExceptionHandler> handlers;
  Attributes attributes;
};

struct MemberInfo {
  uint16_t access = 0;
  std::string_view name;
  std::string_view descriptor;
  Attributes attributes;
};

struct FieldInfo : MemberInfo {
  uint16_t constant_value = 0;  // The pool index of a static field's ConstantValue, or 0.
};

struct MethodInfo : MemberInfo {
  std::optional<Code> code;
};

struct BootstrapMethod {
  uint16_t method_handle;
  std::vector<uint16_t> arguments;
};

// Pool indices; 0 where the file has none.
struct InnerClass {
  uint16_t inner_class;
  uint16_t outer_class;
  uint16_t simple_name;
  uint16_t access;
};

struct EnclosingMethod {
  uint16_t class_index;
  uint16_t name_and_type;  // 0 in an initialiser.
};

// A parsed class. Every view in it points into `bytes`, so it stays where the parser put it.
struct ClassFile {
  std::vector<uint8_t> bytes;
  uint16_t minor_version = 0;
  uint16_t major_version = 0;
  ConstantPool pool;
  Bytes pool_bytes;  // Its entries.
  uint16_t access = 0;
  uint16_t this_index = 0;
  std::string_view name;        // With slashes.
  std::string_view super_name;  // Empty for java/lang/Object.
  std::vector<std::string_view> interfaces;
  std::vector<FieldInfo> fields;
  std::vector<MethodInfo> methods;
  Attributes attributes;

  std::string_view source_file;  // Empty if unknown.
  std::vector<BootstrapMethod> bootstrap_methods;
  std::vector<InnerClass> inner_classes;
  std::optional<EnclosingMethod> enclosing_method;
  uint16_t nest_host = 0;  // This and the next two are Class entries.
  std::vector<uint16_t> nest_members;
  std::optional<std::vector<uint16_t>> permitted_subclasses;
  std::optional<std::vector<MemberInfo>> record_components;

  // The source line of an instruction, if the file says.
  std::optional<int> line_of(const Code& code, uint32_t bci) const;
  // The source name of a local variable at an instruction, if the file says.
  std::optional<std::string_view> local_name(const Code& code, uint16_t slot, uint32_t bci) const;
};

struct FormatError {
  // Java calls these ClassFormatError, UnsupportedClassVersionError and NoClassDefFoundError.
  enum class Kind : uint8_t { Malformed, UnsupportedVersion, ModuleDescriptor };
  Kind kind;
  std::string message;
  uint16_t newer_version = 0;  // The major version of a class that is too new.
};

struct ParseOptions {
  std::string_view name;  // What messages call the class until its own name has been read.
  uint16_t newest_major_version = kJava25;
  bool enable_preview = false;
  // The JDK's own classes skip the checks of names, descriptors and flags. Structure is always checked.
  bool trusted = false;
};

// Parses and format-checks (JVMS 4.8) a class. Bytecode is left to the verifier. Access flags come back as the VM
// must see them: without undefined bits, and with those that old versions imply.
Result<std::unique_ptr<ClassFile>, FormatError> parse_class(std::vector<uint8_t> bytes, const ParseOptions& options);

}  // namespace craton::classfile
