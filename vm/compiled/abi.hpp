#pragma once

#include <cstdint>
#include <vector>

#include "vm/runtime/compiler_hook.hpp"
#include "vm/runtime/frames.hpp"

// What compiled code and the VM agree on.
//
// A compiled method is a C function `Outcome (Thread*, const CallRecord* caller, one word for each argument slot)`,
// found at Method::compiled, and gets that Method in r10. It stops for a collection only inside a call; anything else
// that it cannot do, polls included, it leaves to the interpreter by deoptimising.
namespace craton::vm {

class LoopSite;

// What Method::compiled is until the method has code.
extern "C" void craton_call_interpreter();

// Where deoptimisation finds a value.
struct ValueSource {
  enum class Kind : uint8_t { Constant, Buffer };
  Kind kind = Kind::Constant;
  uint64_t payload = 0;  // The value, or its index in the buffer.
};

// An object that compiled code kept in registers.
struct ObjectImage {
  Class* klass;
  size_t home;  // The word of the buffer, null until then, that holds it once it has been allocated.
  std::vector<std::pair<const Field*, ValueSource>> fields;
  ValueSource locks;  // How often the thread has locked it.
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
  EntryPoint* origin = nullptr;
  std::vector<FrameImage> frames;  // The outermost first.
  std::vector<ObjectImage> objects;
  bool is_planned = false;  // It is no failed assumption, so compiling again would not help.
  size_t words = 0;         // Of the buffer.
};

// What came of offering a loop to its site.
enum class Offer : uint32_t { Done, Awaited, Threw };

// The helpers that compiled code calls. None throws.
namespace compiled {

// Finishes the activation in the interpreter, or hands it back if `caller` is null and so the interpreter called it.
Outcome deoptimize(Thread& thread, const CallRecord* caller, const Exit& exit, Slot* buffer) noexcept;

// These fail by returning null or false, having changed nothing: the interpreter then tries again, and throws.
Object* new_object(Thread& thread, Class& klass) noexcept;
Array* new_array(Thread& thread, Class& array_class, int32_t length) noexcept;
Array* new_multi_array(Thread& thread, Class& array_class, const Slot* lengths, size_t count) noexcept;
bool lock(Thread& thread, const CallRecord* calls, Object* object) noexcept;
bool unlock(Thread& thread, Object* object) noexcept;

bool is_subtype(const Class& klass, const Class& other) noexcept;
Offer enter_loop(Thread& thread, const CallRecord* calls, LoopSite& site, Slot* slots) noexcept;

}  // namespace compiled
}  // namespace craton::vm
