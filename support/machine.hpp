#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "support/result.hpp"

// What this process may use of the machine.
namespace craton {

struct MachineOptions {
  bool use_container_support = true;  // Whether the limits of its control group count.
  int processors = 0;                 // If not 0, it replaces the count.
};

// Before the VM starts.
void configure_machine(const MachineOptions& options);
bool uses_container_support();

// Call these in a safe region: the first call reads files.
size_t usable_memory();
int usable_processors();
bool is_limited_by_container();

// Fails if the address space, as it is now, could not take the file and so many bytes more. A missing file takes none.
Result<void> check_room_to_map(const std::string& path, size_t spare_bytes);

struct ContainerLimits {
  std::optional<uint64_t> memory;      // In bytes.
  std::optional<uint64_t> processors;  // The quota, rounded up.
};

// The tightest limits of this process's control group and of those above it, under either version of cgroups. `root`
// is the folder that holds proc and sys.
ContainerLimits read_container_limits(const std::string& root);

// Of the widest registers in which the processor has arithmetic on lanes of every size.
int widest_vector_bytes();

}  // namespace craton
