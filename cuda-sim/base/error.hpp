#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace craton::sim {

enum CUresult : int {
#define CUDA_SIM_RESULT(name, value, description) name = value,
#include "cuda-sim/base/results.def"
#undef CUDA_SIM_RESULT
};

// After one of these, all later work fails in the same way until the process ends.
constexpr bool is_sticky(CUresult code) {
  return code == CUDA_ERROR_CONTAINED || code == CUDA_ERROR_ILLEGAL_ADDRESS || code == CUDA_ERROR_LAUNCH_TIMEOUT ||
         code == CUDA_ERROR_ASSERT || (code >= CUDA_ERROR_HARDWARE_STACK_ERROR && code <= CUDA_ERROR_LAUNCH_FAILED);
}

// Ends a driver call with a result that a correct program can get, such as "out of memory".
struct Failure : std::runtime_error {
  explicit Failure(CUresult result, const std::string& detail = "") : std::runtime_error(detail), code(result) {}
  CUresult code;
};

// The program broke a rule. Each violation is printed and counted.
struct Violation : Failure {
  using Failure::Failure;
};

template <class... Args>
[[noreturn, gnu::cold]] void violate(CUresult code, fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace craton::sim
