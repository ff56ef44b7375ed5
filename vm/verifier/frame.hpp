#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace craton::vm::verifier {

// What the verifier knows of one slot (JVMS 4.10.1.2).
struct Slot {
  enum class Kind : uint32_t {
    Top,  // Unusable.
    Int,
    Float,
    Long,
    Double,
    SecondHalf,  // Above a Long or a Double on the stack. Among locals the second half is Top.
    ReturnAddress,
    UninitializedThis,
    Uninitialized,
    Null,
    Object,
  };

  Kind kind : 8;
  uint32_t id : 24;  // An Object's number in Types, the bci of an Uninitialized's `new`, or of a subroutine.

  constexpr Slot(Kind kind = Kind::Top, uint32_t id = 0) : kind(kind), id(id) {}

  bool operator==(const Slot&) const = default;
  bool is_wide() const { return kind == Kind::Long || kind == Kind::Double; }
  bool is_uninitialized() const { return kind == Kind::UninitializedThis || kind == Kind::Uninitialized; }
  bool is_initialized() const { return kind == Kind::Null || kind == Kind::Object; }
  bool is_reference() const { return is_uninitialized() || is_initialized(); }
};

inline constexpr Slot kTop{Slot::Kind::Top};
inline constexpr Slot kInt{Slot::Kind::Int};
inline constexpr Slot kFloat{Slot::Kind::Float};
inline constexpr Slot kLong{Slot::Kind::Long};
inline constexpr Slot kDouble{Slot::Kind::Double};
inline constexpr Slot kSecondHalf{Slot::Kind::SecondHalf};
inline constexpr Slot kUninitializedThis{Slot::Kind::UninitializedThis};
inline constexpr Slot kNull{Slot::Kind::Null};

// The types before an instruction. A Long or a Double is always followed by its second half.
struct Frame {
  std::vector<Slot> locals;  // Those past its end are Top.
  std::vector<Slot> stack;
  bool this_uninitialized = false;  // In a constructor that may not have called another yet.

  size_t slots() const { return locals.size() + stack.size(); }
  size_t bytes() const { return sizeof(Frame) + slots() * sizeof(Slot); }
  Slot local(size_t index) const { return index < locals.size() ? locals[index] : kTop; }

  void append_local(Slot value) {
    locals.push_back(value);
    if (value.is_wide()) locals.push_back(kTop);
  }
  void set_local(size_t index, Slot value) {
    const size_t last = value.is_wide() ? index + 1 : index;
    if (last >= locals.size()) locals.resize(last + 1);
    if (index > 0 && locals[index - 1].is_wide()) locals[index - 1] = kTop;
    locals[last] = kTop;
    locals[index] = value;
  }
  void push(Slot value) {
    stack.push_back(value);
    if (value.is_wide()) stack.push_back(kSecondHalf);
  }
};

}  // namespace craton::vm::verifier
