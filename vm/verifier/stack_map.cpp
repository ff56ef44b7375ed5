#include <algorithm>

#include "classfile/byte_reader.hpp"
#include "vm/verifier/method.hpp"

namespace craton::vm::verifier {
namespace {

using classfile::malformed;

// The first frame type of each form (JVMS 4.7.4).
constexpr uint8_t kOneStackItem = 64;
constexpr uint8_t kReserved = 128;
constexpr uint8_t kOneStackItemExtended = 247;
constexpr uint8_t kSameExtended = 251;  // Those just below it chop locals, and those just above append them.
constexpr uint8_t kFull = 255;

class StackMapReader {
 public:
  StackMapReader(const Method& method, classfile::Bytes table, const Frame& entry)
      : method_(method), in_(table, "StackMapTable"), frame_(entry) {}

  std::vector<DeclaredFrame> read() {
    std::vector<DeclaredFrame> frames;
    for (uint16_t count = in_.u16(); count > 0; --count) {
      const uint32_t delta = read_frame();
      const uint32_t bci = frames.empty() ? delta : frames.back().bci + delta + 1;
      if (frame_.locals.size() > method_.code.max_locals) malformed("A stack map frame exceeds max_locals");
      if (frame_.stack.size() > method_.code.max_stack) malformed("A stack map frame exceeds max_stack");
      if (!method_.is_instruction(bci)) reject("There is a stack map frame at {}, where no instruction starts", bci);
      method_.budget.keep(frame_.bytes());
      frames.push_back({bci, frame_});
    }
    in_.expect_end();
    return frames;
  }

 private:
  // Turns the previous frame into the next, and returns the difference in offset.
  uint16_t read_frame() {
    const uint8_t type = in_.u8();
    if (type >= kReserved && type < kOneStackItemExtended) malformed("Reserved stack map frame type {}", type);
    const uint16_t delta = type < kReserved ? type % kOneStackItem : in_.u16();
    frame_.stack.clear();
    if (type == kFull) {
      frame_ = {};
      append_locals(in_.u16());
      for (uint16_t count = in_.u16(); count > 0; --count) frame_.push(read_slot());
    } else if (type >= kSameExtended) {
      append_locals(type - kSameExtended);
    } else if (type > kOneStackItemExtended) {
      chop_locals(kSameExtended - type);
    } else if (type >= kOneStackItem) {
      frame_.push(read_slot());
    }
    return delta;
  }

  void append_locals(int count) {
    for (; count > 0; --count) frame_.append_local(read_slot());
  }

  void chop_locals(int count) {
    std::vector<Slot>& locals = frame_.locals;
    for (; count > 0; --count) {
      if (locals.empty()) malformed("A stack map frame removes more locals than there are");
      locals.pop_back();
      if (!locals.empty() && locals.back().is_wide()) locals.pop_back();
    }
    frame_.this_uninitialized = std::ranges::count(locals, kUninitializedThis) != 0;
  }

  Slot read_slot() {
    constexpr Slot kSimple[] = {kTop, kInt, kFloat, kDouble, kLong, kNull, kUninitializedThis};
    constexpr uint8_t kObject = 7;
    constexpr uint8_t kUninitialized = 8;
    const uint8_t tag = in_.u8();
    if (tag > kUninitialized) malformed("Unknown verification type {}", tag);
    if (tag < kObject) {
      if (kSimple[tag] == kUninitializedThis) frame_.this_uninitialized = true;
      return kSimple[tag];
    }
    const uint16_t operand = in_.u16();
    if (tag == kObject) {
      if (method_.file.pool.tag(operand) != classfile::Tag::Class) {
        malformed("Constant {} is not the Class needed for a stack map frame", operand);
      }
      return method_.types.of_class_entry(operand);
    }
    if (!method_.is_instruction(operand) || method_.decode(operand).opcode != classfile::Opcode::New) {
      malformed("A stack map frame has an object from offset {}, where there is no new", operand);
    }
    return {Slot::Kind::Uninitialized, operand};
  }

  const Method& method_;
  classfile::ByteReader in_;
  Frame frame_;
};

}  // namespace

std::vector<DeclaredFrame> read_stack_map(const Method& method, const Frame& entry) {
  const std::optional<classfile::Bytes> table = method.code.attributes.find(method.file.pool, "StackMapTable");
  if (!table || table->empty()) return {};
  return StackMapReader(method, *table, entry).read();
}

}  // namespace craton::vm::verifier
