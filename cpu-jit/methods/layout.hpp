#pragma once

#include <cstddef>

#include "vm/runtime/thread.hpp"

// Where compiled code finds the VM's own fields. The compilers that we support lay these classes out predictably.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
namespace craton::jit::layout {

inline constexpr int64_t kLockWord = offsetof(vm::Object, lock_word);
inline constexpr int64_t kThreadId = offsetof(vm::Thread, id);
inline constexpr int64_t kThreadObject = offsetof(vm::Thread, object);
inline constexpr int64_t kFrame = offsetof(vm::Thread, frame);
inline constexpr int64_t kAwaitedLoops = offsetof(vm::Frame, awaited_loops);
inline constexpr int64_t kException = offsetof(vm::Thread, exception);
inline constexpr int64_t kCompiledLimit = offsetof(vm::Thread, compiled_limit);
inline constexpr int64_t kBuffers = offsetof(vm::Thread, buffers);
inline constexpr int64_t kBufferNext = offsetof(vm::AllocationBuffer, next);
inline constexpr int64_t kBufferEnd = offsetof(vm::AllocationBuffer, end);
inline constexpr int64_t kBufferCellSize = offsetof(vm::AllocationBuffer, cell_size);
inline constexpr int64_t kDisplay = offsetof(vm::Class, display);
inline constexpr int64_t kElementType = offsetof(vm::Class, element_type);
inline constexpr int64_t kComponent = offsetof(vm::Class, component);
inline constexpr int64_t kMirror = offsetof(vm::Class, mirror);
inline constexpr int64_t kVtable = offsetof(vm::Class, vtable_entries);
inline constexpr int64_t kInterfaceDispatch = offsetof(vm::Class, interface_dispatch);
inline constexpr int64_t kSelector = offsetof(vm::InterfaceDispatch, selector);
inline constexpr int64_t kTarget = offsetof(vm::InterfaceDispatch, target);
inline constexpr int64_t kNextDispatch = offsetof(vm::InterfaceDispatch, next);
inline constexpr int64_t kCompiled = offsetof(vm::Method, compiled);
inline constexpr int64_t kNativeRecord = sizeof(vm::Object);

}  // namespace craton::jit::layout
#pragma GCC diagnostic pop
