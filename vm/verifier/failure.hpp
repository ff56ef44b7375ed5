#pragma once

#include <fmt/core.h>

#include <cstdint>

#include "vm/verifier/verifier.hpp"

// Inside the verifier a failure is thrown: VerifyFailure for a VerifyError, and classfile::Malformed for a
// ClassFormatError.
namespace craton::vm::verifier {

[[noreturn, gnu::cold]] void throw_rejection(fmt::string_view format, fmt::format_args args);

template <typename... Args>
[[noreturn]] void reject(fmt::format_string<Args...> format, Args&&... args) {
  throw_rejection(format, fmt::make_format_args(args...));
}

inline constexpr uint64_t kStepsPerInstruction = 16;
inline constexpr uint64_t kStepsPerEdge = 16;

// Bounds time and memory, in counted steps so that the outcome does not depend on the machine. A step is about one
// slot copied or compared, or one byte of a name read.
class Budget {
 public:
  void start_method() { method_start_ = steps_; }
  void spend(uint64_t steps) {
    steps_ += steps;
    if (steps_ - method_start_ > kMaxStepsPerMethod) reject("The method is too complex to verify");
    if (steps_ > kMaxStepsPerClass) reject("The class is too complex to verify");
  }
  void keep(uint64_t bytes) { spend(bytes * kStepsPerByteKept); }

 private:
  uint64_t steps_ = 0;
  uint64_t method_start_ = 0;
};

}  // namespace craton::vm::verifier
