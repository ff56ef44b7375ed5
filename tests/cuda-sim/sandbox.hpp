#pragma once

// The simulator reads its settings once and keeps its errors for the life of a process, so each scenario runs in a
// child of its own. The test program itself never calls the driver.

#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cuda-sim/api/entry_points.hpp"
#include "tests/harness/process.hpp"

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS)

namespace craton::sim {

using harness::Environment;
using Scenario = std::function<void()>;

struct Simulation {
  int status = 0;  // as a shell gives it; 1 if an expectation failed
  std::string err;
  std::map<std::string, uint64_t> counters;  // by JSON pointer, as in "/kernels/k/launches"
};

// ptxas is off unless the environment says otherwise.
Simulation simulate(const Scenario& scenario, const Environment& environment = {});

// These start the scenario with the primary context current.
Simulation expect_clean(const Scenario& scenario, const Environment& environment = {});
// Exactly one violation, whose line contains `text`.
Simulation expect_violation(const std::string& text, const Scenario& scenario, const Environment& environment = {});

// Turns ptxas on, if it is installed.
Environment with_ptxas(Environment environment = {});

CUcontext start();
CUstream make_stream(unsigned flags = CU_STREAM_NON_BLOCKING);
CUdeviceptr allocate(size_t bytes);
CUmodule load(const std::string& ptx);
CUfunction function_of(CUmodule module, const char* name = "k");

// A module whose kernel `k` takes one address, held in A. It has the 32-bit registers a to d, the 64-bit ones A to D
// and the predicates p and q; `t` is the thread's index in the grid, and T the address of the t-th word from A.
// The body starts on line 10.
std::string kernel_with(const std::string& body, const std::string& declarations = "");

template <class T>
CUdeviceptr upload(const std::vector<T>& values) {
  CUdeviceptr address = allocate(values.size() * sizeof(T));
  EXPECT_OK(cuMemcpyHtoD_v2(address, values.data(), values.size() * sizeof(T)));
  return address;
}

template <class T>
std::vector<T> download(CUdeviceptr address, size_t count) {
  std::vector<T> values(count);
  EXPECT_OK(cuMemcpyDtoH_v2(values.data(), address, count * sizeof(T)));
  return values;
}

struct Shape {
  std::array<unsigned, 3> grid = {1, 1, 1};
  std::array<unsigned, 3> block = {1, 1, 1};
  unsigned shared_bytes = 0;
  CUstream stream = nullptr;
};

inline Shape line(unsigned blocks, unsigned threads, CUstream stream = nullptr) {
  return {{blocks, 1, 1}, {threads, 1, 1}, 0, stream};
}

template <class... Arguments>
CUresult launch(CUfunction function, const Shape& shape, Arguments... arguments) {
  void* pointers[] = {&arguments...};
  return cuLaunchKernel(function, shape.grid[0], shape.grid[1], shape.grid[2], shape.block[0], shape.block[1],
                        shape.block[2], shape.shared_bytes, shape.stream, pointers, nullptr);
}

}  // namespace craton::sim
