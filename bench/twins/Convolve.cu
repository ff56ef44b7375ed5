extern "C" __global__ void convolve(const unsigned char* __restrict__ in, unsigned char* __restrict__ out, int width,
                                    int height, const int* __restrict__ weights) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int sum = 0;
  for (int dy = -2; dy <= 2; dy++) {
    int sy = min(max(y + dy, 0), height - 1);
    for (int dx = -2; dx <= 2; dx++) {
      int sx = min(max(x + dx, 0), width - 1);
      sum += in[sy * width + sx] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  out[y * width + x] = min(max((sum + 128) >> 8, 0), 255);
}
