#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace craton::sim {

// Limits that all simulated devices share.
inline constexpr uint32_t kWarpSize = 32;
inline constexpr uint32_t kMaxThreadsPerBlock = 1024;
inline constexpr std::array<uint32_t, 3> kMaxBlock = {1024, 1024, 64};
inline constexpr std::array<uint32_t, 3> kMaxGrid = {0x7FFFFFFF, 65535, 65535};
inline constexpr uint32_t kRegistersPerMultiprocessor = 65536;
inline constexpr uint32_t kMaxStaticSharedBytes = 49152;
inline constexpr uint32_t kMaxConstantBytes = 65536;
inline constexpr uint32_t kMaxLocalBytes = 524288;
inline constexpr uint32_t kMaxParameterBytes = 4096;

// What differs between devices.
struct Profile {
  std::string_view name;
  int architecture;  // 10 * major + minor
  int multiprocessors;
  int threads_per_multiprocessor;
  int blocks_per_multiprocessor;
  int shared_bytes_per_multiprocessor;
  int shared_bytes_per_block;  // after opting in
  int clock_khz;
  int memory_clock_khz;
  int memory_bus_bits;
  int l2_bytes;
  int float_to_double_speed;
};

// The ptxas of CUDA 13 knows no older one.
inline constexpr int kOldestAssembledArchitecture = 75;

// Shaped like a V100, a T4 and an H100.
inline constexpr std::array<Profile, 3> kProfiles = {{
    {"sm_70", 70, 80, 2048, 32, 96 << 10, 96 << 10, 1530000, 877000, 4096, 6 << 20, 2},
    {"sm_75", 75, 40, 1024, 16, 64 << 10, 64 << 10, 1590000, 5001000, 256, 4 << 20, 32},
    {"sm_90", 90, 132, 2048, 32, 228 << 10, 227 << 10, 1980000, 2619000, 5120, 50 << 20, 2},
}};

}  // namespace craton::sim
