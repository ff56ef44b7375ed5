// A grid-stride loop, a shuffle reduction, and one atomic addition per warp. *total starts at zero.
extern "C" __global__ void dot(const int* __restrict__ a, const int* __restrict__ b, int lag, int n,
                               unsigned long long* total) {
  long long sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    sum += (long long)a[i] * b[i + lag];
  }
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(0xFFFFFFFF, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
