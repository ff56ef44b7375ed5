// The simulator's own declarations against the toolkit's cuda.h.

#include <type_traits>

#include "cuda-sim/base/types.hpp"
#include "tests/harness/toolkit.hpp"

#if __has_include(<cuda.h>)
// Declares every version of a function under the name of its symbol.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#endif

#if CUDA_VERSION >= 13000

namespace craton::sim {
namespace {

// Spells what the ABI sees of a type. Structures, and the handles that point to them, all look alike.
template <class T>
struct Abi {
  static std::string text() {
    if constexpr (std::is_pointer_v<T>) {
      using Target = std::remove_pointer_t<T>;
      return (std::is_const_v<Target> ? "*const " : "*") + Abi<std::remove_const_t<Target>>::text();
    } else if constexpr (std::is_void_v<T> || std::is_class_v<T>) {
      return std::is_void_v<T> ? "void" : "struct";
    } else {
      return (std::is_floating_point_v<T> ? "float" : "int") + std::to_string(8 * sizeof(T));
    }
  }
};

template <class Result, class... Parameters>
struct Abi<Result(Parameters...)> {
  static std::string text() { return ((Abi<Result>::text() + "(") + ... + (Abi<Parameters>::text() + ", ")) + ")"; }
};

TEST(SimulatorPrototypes, FunctionsMatchCudaH) {
  const std::array<std::string, 3> rows[] = {
#define CUDA_SIM_FUNCTION(name, ...) {#name, Abi<CUresult(__VA_ARGS__)>::text(), Abi<decltype(::name)>::text()},
#include "cuda-sim/base/functions.def"
  };
  for (const auto& [name, ours, theirs] : rows) EXPECT_EQ(ours, theirs) << name;
  EXPECT_EQ(sizeof(CUuuid), sizeof(::CUuuid));
  EXPECT_EQ(sizeof(CUDA_MEMCPY2D), sizeof(::CUDA_MEMCPY2D));
}

}  // namespace
}  // namespace craton::sim

// Outside the simulator's namespace, these names are cuda.h's.
TEST(SimulatorPrototypes, ConstantsMatchCudaH) {
  struct Row {
    const char* name;
    int ours;
    int theirs;
  };
  const Row rows[] = {
#define CUDA_SIM_CONSTANT(name, value) {#name, value, name},
#define CUDA_SIM_RESULT(name, value, description) {#name, value, name},
#include "cuda-sim/base/constants.def"
#include "cuda-sim/base/results.def"
  };
  for (const Row& row : rows) EXPECT_EQ(row.ours, row.theirs) << row.name;
}

#else

TEST(SimulatorPrototypes, MatchCudaH) { CRATON_MISSING_TOOLKIT("cuda.h, 13.0 or later"); }

#endif
