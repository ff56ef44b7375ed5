extern "C" __global__ void scramble(const int* __restrict__ values, const int* __restrict__ divisors,
                                    int* __restrict__ out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int x = values[i];
  int divisor = divisors[i];
  for (int link = 0; link < 48; link++) {
    int quotient = x / divisor;
    x = x * 1664525u + quotient + link;
    divisor = divisors[i] + (quotient & 0xFF);
  }
  out[i] = x;
}
