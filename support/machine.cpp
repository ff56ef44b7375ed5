#include "support/machine.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <vector>

namespace craton {
namespace {

MachineOptions machine_options;

size_t physical_memory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)); }

// The folders of the process's group and of those above it. Version 2 has one hierarchy, whose controller has no name.
// A container may see only the last.
std::vector<std::string> groups_of(const std::string& root, const std::string& controller) {
  const std::string mount = root + "/sys/fs/cgroup/" + controller;
  std::vector<std::string> folders;
  std::ifstream memberships(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    if ((',' + controllers + ',').find(',' + controller + ',') == std::string::npos) continue;
    for (; path.starts_with('/'); path.resize(path.rfind('/'))) folders.push_back(mount + path);
  }
  folders.push_back(mount);
  return folders;
}

// Each file says "max" or -1 where there is no limit.
int64_t number_in(const std::string& path) {
  int64_t number = 0;
  std::ifstream(path) >> number;
  return number;
}

void tighten(std::optional<uint64_t>& limit, int64_t amount, int64_t unit = 1) {
  if (amount > 0 && unit > 0) limit = std::min<uint64_t>(limit.value_or(UINT64_MAX), (amount - 1) / unit + 1);
}

ContainerLimits container_limits() {
  if (!uses_container_support()) return {};
  static const ContainerLimits limits = read_container_limits("");
  return limits;
}

}  // namespace

void configure_machine(const MachineOptions& options) { machine_options = options; }
bool uses_container_support() { return machine_options.use_container_support; }

size_t usable_memory() { return std::min(physical_memory(), container_limits().memory.value_or(SIZE_MAX)); }

int usable_processors() {
  if (machine_options.processors > 0) return machine_options.processors;
  cpu_set_t allowed;
  const uint64_t count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min(count, container_limits().processors.value_or(count)));
}

bool is_limited_by_container() { return container_limits().processors || usable_memory() < physical_memory(); }

Result<void> check_room_to_map(const std::string& path, size_t spare_bytes) {
  struct stat file{};
  if (stat(path.c_str(), &file) != 0 || file.st_size == 0) return {};
  const size_t bytes = file.st_size + spare_bytes;
  void* const room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) return Error{"there is no address space to map " + path};
  munmap(room, bytes);
  return {};
}

ContainerLimits read_container_limits(const std::string& root) {
  ContainerLimits limits;
  for (const std::string& group : groups_of(root, "")) {
    tighten(limits.memory, number_in(group + "/memory.max"));
    int64_t quota = 0;
    int64_t period = 0;
    std::ifstream(group + "/cpu.max") >> quota >> period;
    tighten(limits.processors, quota, period);
  }
  for (const std::string& group : groups_of(root, "memory")) {
    tighten(limits.memory, number_in(group + "/memory.limit_in_bytes"));
  }
  for (const std::string& group : groups_of(root, "cpu")) {
    tighten(limits.processors, number_in(group + "/cpu.cfs_quota_us"), number_in(group + "/cpu.cfs_period_us"));
  }
  return limits;
}

int widest_vector_bytes() {
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl")) return 64;
  return __builtin_cpu_supports("avx2") ? 32 : 16;
}

}  // namespace craton
