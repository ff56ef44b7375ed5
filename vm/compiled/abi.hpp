#pragma once

#include <cstdint>
#include <forward_list>
#include <vector>

#include "vm/runtime/compiler_hook.hpp"
#include "vm/runtime/frames.hpp"

// What compiled code and the VM agree on.
//
// A compiled method is called as a C function `Outcome (Thread*, const CallRecord* caller, one word for each argument
// slot)`, found at Method::compiled, and gets that Method in r10. But it saves no register for its caller, so that a
// short way through it costs nothing for the sake of a long one. It stops for a collection only inside a call; anything
// else that it cannot do, polls included, it leaves to the interpreter by deoptimising.
namespace craton::vm {

class LoopSite;

// What Method::compiled is until the method has code.
extern "C" void craton_call_interpreter();

// One compilation of an entry point: all that its machine code points to. It outlives every activation of that.
struct CompiledCode {
  explicit CompiledCode(EntryPoint& point) : point(point) {}

  EntryPoint& point;
  // Cleared when something that it has assumed changes. It looks before it relies on that, if it may have stopped.
  std::atomic<bool> is_valid = true;
  std::vector<uint8_t> exits;  // See exit.hpp.
  std::forward_list<CallSite> sites;
};

// What came of offering a loop to its site.
enum class Offer : uint32_t { Done, Awaited, Threw };

// The helpers that compiled code calls. None throws.
namespace compiled {

// Finishes the activation in the interpreter, or hands it back if `caller` is null and so the interpreter called it.
Outcome deoptimize(Thread& thread, const CallRecord* caller, CompiledCode& code, uint32_t exit, uint32_t words,
                   Slot* buffer) noexcept asm("craton_deoptimize");
// The same, where the buffer is the arguments on the stack. The sixth argument is ignored, and no register is saved.
extern "C" void craton_deoptimize_with_arguments();

// These fail by returning null or false, having changed nothing: the interpreter then tries again, and throws. They
// also fail if code has been invalidated while they ran, which spares their callers a look at `is_valid`.
Object* new_object(Thread& thread, Class& klass) noexcept;
Array* new_array(Thread& thread, Class& array_class, int32_t length) noexcept;
Array* new_multi_array(Thread& thread, Class& array_class, const Slot* lengths, size_t count) noexcept;
bool lock(Thread& thread, const CallRecord* calls, Object* object) noexcept;
bool unlock(Thread& thread, Object* object) noexcept;

bool is_subtype(const Class& klass, const Class& other) noexcept;
Offer enter_loop(Thread& thread, const CallRecord* calls, LoopSite& site, Slot* slots) noexcept;

}  // namespace compiled
}  // namespace craton::vm
