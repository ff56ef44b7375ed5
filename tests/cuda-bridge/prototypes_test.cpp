// Compares driver_api.def with the toolkit's own header.

#include "cuda-bridge/driver_api.hpp"
#include "tests/harness/toolkit.hpp"

#if __has_include(<cuda.h>)
#include <cuda.h>

#include <type_traits>

namespace craton::cuda {
namespace {

// How we spell a type of cuda.h: enumerations as int, and handles under our own names.
template <typename T>
struct Ours : std::conditional<std::is_enum_v<T>, int, T> {};
template <typename T>
struct Ours<T*> : std::type_identity<typename Ours<T>::type*> {};
template <typename Returned, typename... Parameters>
struct Ours<Returned(Parameters...)>
    : std::type_identity<typename Ours<Returned>::type(typename Ours<Parameters>::type...)> {};
template <>
struct Ours<CUcontext> : std::type_identity<RawContext*> {};
template <>
struct Ours<CUstream> : std::type_identity<RawStream*> {};
template <>
struct Ours<CUevent> : std::type_identity<RawEvent*> {};
template <>
struct Ours<CUlinkState> : std::type_identity<RawLink*> {};
template <>
struct Ours<CUmodule> : std::type_identity<RawModule*> {};
template <>
struct Ours<CUfunction> : std::type_identity<RawFunction*> {};
template <>
struct Ours<const CUDA_MEMCPY2D> : std::type_identity<const RawCopy2D> {};
template <>
struct Ours<CUuuid> : std::type_identity<RawUuid> {};

static_assert(sizeof(RawUuid) == sizeof(CUuuid));
static_assert(sizeof(RawCopy2D) == sizeof(CUDA_MEMCPY2D));
static_assert(offsetof(RawCopy2D, from.host) == offsetof(CUDA_MEMCPY2D, srcHost));
static_assert(offsetof(RawCopy2D, to.memory_type) == offsetof(CUDA_MEMCPY2D, dstMemoryType));
static_assert(offsetof(RawCopy2D, to.device) == offsetof(CUDA_MEMCPY2D, dstDevice));
static_assert(offsetof(RawCopy2D, to.pitch) == offsetof(CUDA_MEMCPY2D, dstPitch));

#define CRATON_SPELLING(name) #name

// As a macro's argument, `name` has been through cuda.h's renaming, and #name has not.
TEST(CudaHeader, DeclaresOurFunctionsAlike) {
#define CRATON_CUDA_FUNCTION(name, suffix, ...) \
  EXPECT_TRUE((std::is_same_v<Ours<decltype(::name)>::type, int(__VA_ARGS__)>)) << #name;
#include "cuda-bridge/driver_api.def"
}

TEST(CudaHeader, RenamesFunctionsToOurSymbols) {
  if (CUDA_VERSION < 13000) GTEST_SKIP() << "our symbols are those of CUDA 13";
#define CRATON_CUDA_FUNCTION(name, suffix, ...) EXPECT_STREQ(CRATON_SPELLING(name), #name suffix);
#include "cuda-bridge/driver_api.def"
}

TEST(CudaHeader, HasOurConstantsAndErrorCodes) {
#define CRATON_CUDA_CONSTANT(name, cuda_name, value) EXPECT_EQ(name, int{cuda_name});
#define CRATON_CUDA_ERROR(cuda_name, code, persistence, meaning) EXPECT_EQ(code, int{cuda_name});
#include "cuda-bridge/driver_api.def"
}

}  // namespace
}  // namespace craton::cuda

#else

TEST(CudaHeader, DeclaresOurFunctionsAlike) { CRATON_MISSING_TOOLKIT("cuda.h"); }

#endif
