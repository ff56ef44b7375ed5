// One step of heat diffusion on a square plate. A block loads its cells and their border into shared memory once, so
// that each is read from global memory once and not five times.

constexpr int kTile = 16;

extern "C" __global__ void diffuse(const float* now, float* next, int size) {
  __shared__ float tile[kTile + 2][kTile + 2];
  for (int y = threadIdx.y; y < kTile + 2; y += kTile) {
    for (int x = threadIdx.x; x < kTile + 2; x += kTile) {
      const int row = blockIdx.y * kTile + y - 1;
      const int column = blockIdx.x * kTile + x - 1;
      tile[y][x] = row >= 0 && row < size && column >= 0 && column < size ? now[row * size + column] : 0;
    }
  }
  __syncthreads();

  const int row = blockIdx.y * kTile + threadIdx.y;
  const int column = blockIdx.x * kTile + threadIdx.x;
  if (row >= size || column >= size) return;
  const int y = threadIdx.y + 1;
  const int x = threadIdx.x + 1;
  next[row * size + column] = (tile[y][x] + tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1]) * 0.2f;
}
