#include "cuda-bridge/driver_api.hpp"

#include <fmt/core.h>

#include <atomic>

namespace craton::cuda {
namespace {

std::atomic<bool> calls_have_ended = false;

struct KnownError {
  std::string_view name;
  int code;
  Persistence persistence;
  std::string_view meaning;
};

constexpr KnownError kKnownErrors[] = {
#define CRATON_CUDA_ERROR(name, code, persistence, meaning) {#name, code, Persistence::persistence, meaning},
#include "cuda-bridge/driver_api.def"
};

const KnownError* find_error(int code) {
  for (const KnownError& error : kKnownErrors) {
    if (error.code == code) return &error;
  }
  return nullptr;
}

}  // namespace

DriverError DriverError::from_call(std::string_view function, int code) {
  if (const KnownError* known = find_error(code)) {
    return {code, fmt::format("{}: {} ({})", function, known->meaning, known->name)};
  }
  return {code, fmt::format("{}: CUDA error {}", function, code)};
}

Persistence DriverError::persistence() const {
  const KnownError* known = find_error(code);
  return known != nullptr ? known->persistence : Persistence::Unknown;
}

void end_driver_calls() { calls_have_ended = true; }
bool have_driver_calls_ended() { return calls_have_ended; }

}  // namespace craton::cuda
