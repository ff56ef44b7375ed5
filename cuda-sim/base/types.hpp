#pragma once

// The driver API's types and constants, declared here so that building needs no CUDA toolkit.

#include <array>
#include <cstddef>
#include <cstdint>

#include "cuda-sim/base/error.hpp"

namespace craton::sim {

using CUdevice = int;
using CUdeviceptr = uint64_t;
using CUcontext = struct ContextHandle*;
using CUmodule = struct ModuleHandle*;
using CUfunction = struct FunctionHandle*;
using CUlinkState = struct LinkHandle*;
using CUstream = struct StreamHandle*;
using CUevent = struct EventHandle*;
struct CUctxCreateParams;

struct CUuuid {
  std::array<char, 16> bytes;
};

struct CUDA_MEMCPY2D {
  struct Side {
    size_t x_bytes;
    size_t y;
    int memory_type;
    void* host;
    CUdeviceptr device;
    void* array;
    size_t pitch;
  };
  Side from;
  Side to;
  size_t width_bytes;
  size_t height;
};

#define CUDA_SIM_CONSTANT(name, value) inline constexpr int name = value;
#include "cuda-sim/base/constants.def"
#undef CUDA_SIM_CONSTANT

}  // namespace craton::sim
