#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "vm/runtime/frames.hpp"

// How compiled code describes the frames that the interpreter takes over.
namespace craton::vm {

// Where deoptimisation finds a value.
struct ValueSource {
  enum class Kind : uint8_t {
    Constant,
    Word,      // Of the buffer that the code hands over.
    HalfWord,  // The lower half of one.
    Object,    // One of the exit's.
  };
  Kind kind = Kind::Constant;
  uint64_t payload = 0;  // The value, or an index.
};

// An object that compiled code kept in registers.
struct ObjectImage {
  Class* klass;
  std::vector<std::pair<const Field*, ValueSource>> parts;  // Those of an array are its elements, and have no field.
  ValueSource locks;                                        // How often the thread has locked it.
  int32_t length = 0;  // Of an array. If it has fewer parts, each is a word of its elements.
};

struct FrameImage {
  Method* method;
  const Insn* ip;
  std::vector<ValueSource> slots;
  ValueSource locked;
  ValueSource awaited_loops;
};

// A way out of compiled code. Outer frames stand at the calls that were inlined.
struct Exit {
  enum class Kind : uint8_t {
    At,           // The innermost frame goes on at its instruction.
    After,        // That instruction is done.
    AfterResult,  // Likewise, and its result is on top of the operand stack.
    Throwing,     // That instruction has thrown the thread's exception.
  };
  Kind kind = Kind::At;
  bool is_planned = false;              // It is no failed assumption, so compiling again would not help.
  std::vector<FrameImage> frames = {};  // The outermost first.
  std::vector<ObjectImage> objects = {};
  std::vector<ValueSource> reentered = {};  // Monitors that the thread holds, and has entered again without counting.
};

// Appends an exit in a few bytes for each frame, since a large program has a hundred thousand. Where it names a word,
// that element of `words` is written instead. Returns where it starts.
uint32_t encode(const Exit& exit, std::span<const ValueSource> words, std::vector<uint8_t>& bytes);

// Gives the thread the frames of an encoded exit, and leaves its exception set if the innermost is to throw. Returns
// whether the exit is planned.
bool push_frames(Thread& thread, const uint8_t* exit, const Slot* words);

}  // namespace craton::vm
