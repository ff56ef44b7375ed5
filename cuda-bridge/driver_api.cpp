#include "cuda-bridge/driver_api.hpp"

#include <fmt/core.h>

namespace craton::cuda {
namespace {

enum class Persistence { Passing, Sticky };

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

// Nothing says that the device can be trusted after an error that we do not know.
bool DriverError::sticky() const {
  const KnownError* known = find_error(code);
  return known == nullptr || known->persistence == Persistence::Sticky;
}

}  // namespace craton::cuda
