#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "vm/runtime/thread.hpp"

// The records of the attached threads.
namespace craton::vm {

// Left to the VM and to native methods, below the deepest call into Java.
inline constexpr size_t kNativeStackReserve = size_t{256} << 10;

// A request for 0 bytes is for the default.
size_t effective_stack_size(size_t requested);

// Whether the process has room for the mappings of another OS thread.
bool has_mappings_for_a_thread();

// A record with a Java stack, in a safe region. Null if there is no memory for it.
Thread* register_thread(size_t stack_size);
// For a record that is not a platform thread's. False if there is no memory, or every id has been used.
bool give_id(Thread& record);
// Null for 0, and for an id that its record has given up.
Thread* thread_with_id(uint32_t id);
void set_native_stack(Thread& thread, std::span<const std::byte> memory);
// Makes the record the calling OS thread's, running as Java code.
void make_current(Thread& thread);
// Called as Java code, by the thread itself or by the one that failed to start it. It needs no memory.
void unregister_thread(Thread& thread);

// Every attached thread, and the continuations that are mounted on them. The list stays true only while the world is
// stopped.
std::vector<Thread*> attached_threads();

// The thread itself, or the continuation that now runs in its place.
const Thread& innermost(const Thread& thread);
// Those that have ended too. The world is stopped.
uint64_t bytes_allocated_by_all_threads();

}  // namespace craton::vm
