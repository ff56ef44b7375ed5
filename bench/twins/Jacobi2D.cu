extern "C" __global__ void sweep(const double* __restrict__ from, double* __restrict__ to, int n) {
  int x = 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int y = 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n - 1 || y >= n - 1) return;
  int at = y * n + x;
  to[at] = 0.25 * (from[at - 1] + from[at + 1] + from[at - n] + from[at + n]);
}
