#pragma once

#include <cstddef>
#include <cstdint>

// What this process may use of the machine, under either version of cgroups.
namespace craton::vm::jdk {

size_t usable_memory();
// Call it in a safe region: the first call reads files.
int32_t usable_processors();
bool is_limited_by_container();

}  // namespace craton::vm::jdk
