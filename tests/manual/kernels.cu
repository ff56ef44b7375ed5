// What the programs in java/ launch.

#include <cstdint>

#define KERNEL extern "C" __global__ void

struct Particle {
  int16_t kind;
  double mass;
  float charge;
};

namespace {

__device__ int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <typename T>
__device__ void change(T& value, int place) {
  value = 3 * value + place;
}

__device__ void change(Particle& particle, int place) {
  change(particle.kind, place);
  change(particle.mass, place);
  change(particle.charge, place);
}

__device__ __noinline__ int pick(const int* digits, int which) { return digits[which]; }

}  // namespace

#define KERNELS_FOR(Name, T)                                                        \
  __device__ T one##Name;                                                           \
  __device__ T five##Name[5];                                                       \
  KERNEL array##Name(T* values) { change(values[thread_index()], thread_index()); } \
  KERNEL matrix##Name(T** rows) { change(rows[blockIdx.y][threadIdx.x], 10 * blockIdx.y + threadIdx.x); }

KERNELS_FOR(Byte, int8_t)
KERNELS_FOR(Short, int16_t)
KERNELS_FOR(Int, int32_t)
KERNELS_FOR(Long, int64_t)
KERNELS_FOR(Float, float)
KERNELS_FOR(Double, double)
KERNELS_FOR(Struct, Particle)

KERNEL globals() {
  change(oneByte, 1);
  change(oneShort, 2);
  change(oneInt, 3);
  change(oneLong, 4);
  change(oneFloat, 5);
  change(oneDouble, 6);
  change(oneStruct, 7);
}

// In an order that needs padding.
KERNEL primitives(int8_t b, int64_t l, bool flag, uint16_t c, float f, int16_t s, double d, int wide_flag, int i,
                  int64_t* out) {
  const int64_t all[] = {b, l, flag, c, __float_as_int(f), s, __double_as_longlong(d), wide_flag, i};
  for (int k = 0; k < 9; ++k) out[k] = all[k];
}

KERNEL shape(int* out) {
  const unsigned sizes[] = {gridDim.x, gridDim.y, gridDim.z, blockDim.x, blockDim.y, blockDim.z};
  for (int k = 0; k < 6; ++k) atomicMax(&out[k], sizes[k]);
  atomicAdd(&out[6], 1);
}

__constant__ int weights[4];
__device__ unsigned long long total;

// Shared memory beyond 48 KB, a barrier, constants, local memory, a call, shuffles and an atomic.
KERNEL weigh(const int* values, int far) {
  extern __shared__ int tile[];
  tile[far + threadIdx.x] = values[thread_index()];
  __syncthreads();
  const int value = tile[far + blockDim.x - 1 - threadIdx.x];
  int digits[4];
  for (int k = 0; k < 4; ++k) digits[k] = value * weights[k];
  int sum = pick(digits, value & 3);
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(&total, sum);
}

KERNEL add(const int* from, int* to, int count) {
  if (thread_index() < count) to[thread_index()] += from[thread_index()];
}

KERNEL crash(int* values, int* nowhere) {
  values[thread_index()] = -1;
  *nowhere = 1;
}

KERNEL byValue(Particle particle, int* out) { *out = particle.kind; }
