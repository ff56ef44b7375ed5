#pragma once

#include <cstddef>

#include "ir/core/function.hpp"
#include "vm/runtime/thread.hpp"

// Where compiled code finds the VM's own fields. The compilers that we support lay these classes out predictably.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
namespace craton::jit::layout {

inline constexpr int64_t kLockWord = offsetof(vm::Object, lock_word);
inline constexpr int64_t kThreadId = offsetof(vm::Thread, id);
inline constexpr int64_t kCompiledLimit = offsetof(vm::Thread, compiled_limit);
inline constexpr int64_t kBufferNext = offsetof(vm::Thread, buffer.next);
inline constexpr int64_t kBufferEnd = offsetof(vm::Thread, buffer.end);
inline constexpr int64_t kDisplay = offsetof(vm::Class, display);
inline constexpr int64_t kDisplayIndex = offsetof(vm::Class, display_index);
inline constexpr int64_t kInterfaceTable = offsetof(vm::Class, interface_table);
inline constexpr int64_t kComponent = offsetof(vm::Class, component);
inline constexpr int64_t kInterfaceDispatch = offsetof(vm::Class, interface_dispatch);
inline constexpr int64_t kSelector = offsetof(vm::InterfaceDispatch, selector);
inline constexpr int64_t kTarget = offsetof(vm::InterfaceDispatch, target);
inline constexpr int64_t kNextDispatch = offsetof(vm::InterfaceDispatch, next);
inline constexpr int64_t kCompiled = offsetof(vm::Method, compiled);

// Those that the IR loads as it does Java's.
constexpr ir::Symbol pointer(std::string_view name, int64_t offset) {
  return {name, nullptr, offset, ir::Element::Reference};
}
inline constexpr ir::Symbol kThreadObject = pointer("thread_object", offsetof(vm::Thread, current_object));
inline constexpr ir::Symbol kCarrierObject = pointer("carrier_object", offsetof(vm::Thread, object));
inline constexpr ir::Symbol kFrame = pointer("frame", offsetof(vm::Thread, frame));
inline constexpr ir::Symbol kException = pointer("exception", offsetof(vm::Thread, exception));
inline constexpr ir::Symbol kMirror = pointer("mirror", offsetof(vm::Class, mirror));
inline constexpr ir::Symbol kInitializer = pointer("initializer", offsetof(vm::Class, initializer));
inline constexpr ir::Symbol kVtable = pointer("vtable", offsetof(vm::Class, vtable_entries));
inline constexpr ir::Symbol kNativeRecord = pointer("native_record", sizeof(vm::Object));
inline constexpr ir::Symbol kElementType = {"element_type", nullptr, offsetof(vm::Class, element_type),
                                            ir::Element::Byte};
inline constexpr ir::Symbol kType = {"type", nullptr, offsetof(vm::Class, type), ir::Element::Byte};
inline constexpr ir::Symbol kAccess = {"access", nullptr, offsetof(vm::Class, access), ir::Element::Char};
inline constexpr ir::Symbol kAwaitedLoopsOfCallee = {
    "awaited_loops", nullptr, int64_t{offsetof(vm::Frame, awaited_loops)} - int64_t{sizeof(vm::Frame)},
    ir::Element::Long};

}  // namespace craton::jit::layout
#pragma GCC diagnostic pop
