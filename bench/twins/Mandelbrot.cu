extern "C" __global__ void render(int* counts, int width, int height, double left, double top, double step, int limit) {
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (col >= width || row >= height) return;
  double ci = top - row * step;
  double cr = left + col * step;
  double zr = 0;
  double zi = 0;
  int count = 0;
  while (count < limit) {
    double zr2 = zr * zr;
    double zi2 = zi * zi;
    if (zr2 + zi2 > 4.0) break;
    zi = 2.0 * zr * zi + ci;
    zr = zr2 - zi2 + cr;
    count++;
  }
  counts[row * width + col] = count;
}
