// CUDA's own exp and log. The checksum is over whole cents, so their last bits do not show.
__device__ double cumulative(double x) {
  double t = 1 / (1 + 0.2316419 * fabs(x));
  double series = t * (0.319381530 + t * (-0.356563782 + t * (1.781477937 + t * (-1.821255978 + t * 1.330274429))));
  double tail = exp(-0.5 * x * x) / sqrt(2 * M_PI) * series;
  return x < 0 ? tail : 1 - tail;
}

extern "C" __global__ void price(const double* __restrict__ spot, const double* __restrict__ strike,
                                 const double* __restrict__ years, const double* __restrict__ volatility, double rate,
                                 double* __restrict__ call, double* __restrict__ put, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double spread = volatility[i] * sqrt(years[i]);
  double d1 = (log(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5 * spread;
  double n1 = cumulative(d1);
  double n2 = cumulative(d1 - spread);
  double discounted = strike[i] * exp(-rate * years[i]);
  call[i] = spot[i] * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - spot[i] * (1 - n1);
}
