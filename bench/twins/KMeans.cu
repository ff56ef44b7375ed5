// The rows of points and of centres lie one after another. The counts start at zero.
extern "C" __global__ void assign(const double* __restrict__ points, const double* __restrict__ centres,
                                  int* __restrict__ labels, int* __restrict__ counts, int n, int dimensions,
                                  int clusters) {
  int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= n) return;
  int nearest = 0;
  double best = INFINITY;
  for (int c = 0; c < clusters; c++) {
    double distance = 0;
    for (int d = 0; d < dimensions; d++) {
      double gap = points[p * dimensions + d] - centres[c * dimensions + d];
      distance += gap * gap;
    }
    if (distance < best) {
      best = distance;
      nearest = c;
    }
  }
  labels[p] = nearest;
  atomicAdd(&counts[nearest], 1);
}
