extern "C" __global__ void kick(const double* __restrict__ mass, const double* __restrict__ x,
                                const double* __restrict__ y, const double* __restrict__ z, double* __restrict__ vx,
                                double* __restrict__ vy, double* __restrict__ vz, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double ax = 0;
  double ay = 0;
  double az = 0;
  for (int j = 0; j < n; j++) {
    double dx = x[j] - x[i];
    double dy = y[j] - y[i];
    double dz = z[j] - z[i];
    double r2 = dx * dx + dy * dy + dz * dz + 1e-4;
    double pull = mass[j] * (1.0 / (r2 * sqrt(r2)));
    ax += pull * dx;
    ay += pull * dy;
    az += pull * dz;
  }
  vx[i] += 1e-3 * ax;
  vy[i] += 1e-3 * ay;
  vz[i] += 1e-3 * az;
}

extern "C" __global__ void drift(double* __restrict__ position, const double* __restrict__ velocity, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) position[i] += 1e-3 * velocity[i];
}
