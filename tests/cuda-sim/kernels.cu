// Plain CUDA C for nvcc to compile and the simulator to run. nvcc_test.cpp knows the results.

#include <assert.h>

#include "tests/cuda-sim/formulas.hpp"

#define KERNEL extern "C" __global__ void

namespace {

constexpr unsigned kAllLanes = 0xFFFFFFFF;

__device__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ __noinline__ int twice(int x) { return 2 * x; }
__device__ __noinline__ int squared(int x) { return x * x; }

}  // namespace

KERNEL exact(const uint64_t* __restrict__ a, const uint64_t* __restrict__ b, uint64_t* out) {
  out[blockIdx.y * gridDim.x * blockDim.x + thread_index()] =
      formulas::exact(blockIdx.y, a[thread_index()], b[thread_index()]);
}

KERNEL approximate(const double* x, double* out) {
  out[thread_index()] = formulas::approximate(blockIdx.x, x[threadIdx.x]);
}

KERNEL tiled_product(const float* a, const float* b, float* c, int n) {
  constexpr int kTile = 8;
  __shared__ float left[kTile][kTile], right[kTile][kTile];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * kTile + y, column = blockIdx.x * kTile + x;
  float sum = 0;
  for (int base = 0; base < n; base += kTile) {
    left[y][x] = row < n && base + x < n ? a[row * n + base + x] : 0;
    right[y][x] = column < n && base + y < n ? b[(base + y) * n + column] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  if (row < n && column < n) c[row * n + column] = sum;
}

KERNEL sum_by_shuffles(const int* values, int n, unsigned long long* total) {
  long long sum = 0;
  for (int i = thread_index(); i < n; i += gridDim.x * blockDim.x) sum += values[i];
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(kAllLanes, sum, distance);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

__device__ unsigned finished_blocks;

// The last block to finish adds up what the others have published with a fence.
KERNEL sum_in_last_block(const int* values, int* partial, int* total) {
  extern __shared__ int tree[];
  tree[threadIdx.x] = values[thread_index()];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    half >= warpSize ? __syncthreads() : __syncwarp();
    if (threadIdx.x < half) tree[threadIdx.x] += tree[threadIdx.x + half];
  }
  if (threadIdx.x != 0) return;
  partial[blockIdx.x] = tree[0];
  __threadfence();
  if (atomicInc(&finished_blocks, gridDim.x) != gridDim.x - 1) return;
  *total = 0;
  for (unsigned i = 0; i < gridDim.x; ++i) *total += partial[i];
}

KERNEL histogram(const int* values, unsigned* counts) {
  __shared__ unsigned own[16];
  if (threadIdx.x < 16) own[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&own[values[thread_index()] & 15], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&counts[threadIdx.x], own[threadIdx.x]);
}

KERNEL count_under_lock(int* lock, int* count) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  ++*count;
  __threadfence();
  atomicExch(lock, 0);
}

KERNEL warp_operations(unsigned* out) {
  unsigned lane = threadIdx.x;
  unsigned scan = lane;
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    unsigned below = __shfl_up_sync(kAllLanes, scan, distance);
    if (lane >= distance) scan += below;
  }
  out[lane] = scan;
  out[32 + lane] = __shfl_xor_sync(kAllLanes, lane, 5);
  out[64 + lane] = __shfl_sync(kAllLanes, lane, 3, 8);
  out[96 + lane] = __shfl_down_sync(kAllLanes, lane, 3, 8);
  out[128 + lane] = __ballot_sync(kAllLanes, lane % 4 == 0);
  out[160 + lane] = lane < 8 ? __all_sync(0xFF, lane < 8) : 2 * __any_sync(~0xFFU, lane == 20);
  out[192 + lane] = __match_any_sync(kAllLanes, lane / 4);
  out[224 + lane] = __syncthreads_count(lane % 3 == 0);
}

struct Affine {
  char scale;
  double shift;
};

__constant__ int weights[4] = {2, 3, 5, 7};
__device__ int bias = 100;
__device__ int (*operations[2])(int) = {twice, squared};

KERNEL globals(Affine affine, const int4* in, double2* out) {
  int4 v = in[threadIdx.x];
  int dot = v.x * weights[0] + v.y * weights[1] + v.z * weights[2] + v.w * weights[3];
  out[threadIdx.x] = {double(dot + bias), operations[threadIdx.x % 2](v.x) * affine.scale + affine.shift};
}

KERNEL gather(const float* in, float* out, int stride) { out[thread_index()] = in[thread_index() * stride]; }

// Each of the rest has a bug.

KERNEL reverse_without_barrier(int* values) {
  __shared__ int copy[64];
  copy[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = copy[63 - threadIdx.x];
}

KERNEL sum_in_lockstep(int* values) {
  volatile int* tree = values;
  for (unsigned half = 16; half > 0; half /= 2) {
    if (threadIdx.x < half) tree[threadIdx.x] = tree[threadIdx.x] + tree[threadIdx.x + half];
  }
}

KERNEL clear_one_too_many(int* values, unsigned n) {
  if (thread_index() <= n) values[thread_index()] = 0;
}

KERNEL require_positive(const int* values) { assert(values[threadIdx.x] > 0); }
