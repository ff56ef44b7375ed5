#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace craton::classfile {

using Bytes = std::span<const uint8_t>;

inline uint16_t read_u16(const uint8_t* at) { return static_cast<uint16_t>(at[0] << 8 | at[1]); }
inline uint32_t read_u32(const uint8_t* at) { return uint32_t{read_u16(at)} << 16 | read_u16(at + 2); }

enum class Tag : uint8_t {
  Unusable = 0,  // Index 0, the index after a Long or a Double, and anything out of range.
  Utf8 = 1,
  Integer = 3,
  Float = 4,
  Long = 5,
  Double = 6,
  Class = 7,
  String = 8,
  Fieldref = 9,
  Methodref = 10,
  InterfaceMethodref = 11,
  NameAndType = 12,
  MethodHandle = 15,
  MethodType = 16,
  Dynamic = 17,
  InvokeDynamic = 18,
  Module = 19,
  Package = 20,
};

// Whether an entry can be the operand of an ldc or a bootstrap method's argument.
constexpr bool is_loadable(Tag tag) {
  return (tag >= Tag::Integer && tag <= Tag::String) || (tag >= Tag::MethodHandle && tag <= Tag::Dynamic);
}

enum class ReferenceKind : uint8_t {
  GetField = 1,
  GetStatic,
  PutField,
  PutStatic,
  InvokeVirtual,
  InvokeStatic,
  InvokeSpecial,
  NewInvokeSpecial,
  InvokeInterface,
};

struct NameAndType {
  std::string_view name;
  std::string_view descriptor;
};

struct MemberRef {
  uint16_t class_index;
  std::string_view class_name;
  std::string_view name;
  std::string_view descriptor;
};

struct MethodHandleRef {
  ReferenceKind kind;
  uint16_t member_index;
};

struct DynamicRef {
  uint16_t bootstrap_index;
  std::string_view name;
  std::string_view descriptor;
};

// A view of the pool in the class file's own bytes. The parser has checked the references between entries, so an
// accessor needs only an index whose tag() fits it. All text is modified UTF-8.
class ConstantPool {
 public:
  ConstantPool() = default;
  // `offsets[i]` locates entry i's tag in `file`; 0 marks an unusable index.
  ConstantPool(const uint8_t* file, std::vector<uint32_t> offsets) : file_(file), offsets_(std::move(offsets)) {}

  size_t size() const { return offsets_.size(); }
  Tag tag(size_t index) const {
    return index < size() && offsets_[index] != 0 ? static_cast<Tag>(file_[offsets_[index]]) : Tag::Unusable;
  }

  std::string_view utf8(uint16_t index) const {
    return {reinterpret_cast<const char*>(body(index) + 2), read_u16(body(index))};
  }
  int32_t int_value(uint16_t index) const { return static_cast<int32_t>(read_u32(body(index))); }
  float float_value(uint16_t index) const { return std::bit_cast<float>(int_value(index)); }
  int64_t long_value(uint16_t index) const {
    return static_cast<int64_t>(uint64_t{read_u32(body(index))} << 32 | read_u32(body(index) + 4));
  }
  double double_value(uint16_t index) const { return std::bit_cast<double>(long_value(index)); }

  std::string_view class_name(uint16_t index) const { return utf8(first(index)); }
  std::string_view string(uint16_t index) const { return utf8(first(index)); }
  std::string_view method_type(uint16_t index) const { return utf8(first(index)); }
  NameAndType name_and_type(uint16_t index) const { return {utf8(first(index)), utf8(second(index))}; }
  MemberRef member(uint16_t index) const {
    const auto [name, descriptor] = name_and_type(second(index));
    return {first(index), class_name(first(index)), name, descriptor};
  }
  MethodHandleRef method_handle(uint16_t index) const {
    return {static_cast<ReferenceKind>(*body(index)), read_u16(body(index) + 1)};
  }
  DynamicRef dynamic(uint16_t index) const {
    const auto [name, descriptor] = name_and_type(second(index));
    return {first(index), name, descriptor};
  }

  // The raw 16-bit halves of an entry that refers to others.
  uint16_t first(uint16_t index) const { return read_u16(body(index)); }
  uint16_t second(uint16_t index) const { return read_u16(body(index) + 2); }

 private:
  const uint8_t* body(uint16_t index) const { return file_ + offsets_[index] + 1; }

  const uint8_t* file_ = nullptr;
  std::vector<uint32_t> offsets_;
};

}  // namespace craton::classfile
