#pragma once

// C expressions whose results are the same on any conforming machine. nvcc compiles them to PTX for the simulator and
// the host's compiler to machine code, and the two must agree.

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__ inline
#else
#define ON_BOTH inline
#endif

namespace formulas {

template <class To, class From>
ON_BOTH To reinterpreted(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// Which NaN comes out is not specified.
ON_BOTH uint64_t bits(double x) { return isnan(x) ? 1 : reinterpreted<uint64_t>(x); }

ON_BOTH uint64_t fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

ON_BOTH uint64_t sorted_bytes(uint64_t a, unsigned pick) {
  int8_t bytes[8];
  memcpy(bytes, &a, sizeof bytes);
  for (int i = 1; i < 8; ++i) {
    int8_t byte = bytes[i];
    int j = i;
    for (; j > 0 && bytes[j - 1] > byte; --j) bytes[j] = bytes[j - 1];
    bytes[j] = byte;
  }
  return bytes[pick % 8];
}

inline constexpr int kExactCount = 44;

ON_BOTH uint64_t exact(int formula, uint64_t a, uint64_t b) {
  auto l = static_cast<int64_t>(a), m = static_cast<int64_t>(b);
  auto i = static_cast<int32_t>(a), j = static_cast<int32_t>(b);
  auto u = static_cast<uint32_t>(a), v = static_cast<uint32_t>(b);
  auto x = reinterpreted<double>(a), y = reinterpreted<double>(b);
  auto f = reinterpreted<float>(u), g = reinterpreted<float>(v);
  switch (formula) {
    case 0: return a * b + (a - b);
    case 1: return u * v - (u + v);
    case 2: return int64_t{i} * j;
    case 3: return uint64_t{u} * v;
    case 4: return j == 0 || j == -1 ? 0 : i / j;
    case 5: return j == 0 || j == -1 ? 0 : i % j;
    case 6: return m == 0 || m == -1 ? 0 : l / m + l % m;
    case 7: return b == 0 ? 0 : a / b ^ a % b;
    case 8: return i / 7 + i % 1000 + u / 13;
    case 9: return l / 10 + a % 1000003;
    case 10: return static_cast<uint64_t>(static_cast<__int128>(l) * m >> 64);
    case 11: return static_cast<uint64_t>(((static_cast<unsigned __int128>(a) << 7) + b) >> 40);
    case 12: return (u << (v & 31)) ^ (i >> (v & 31)) ^ (u >> (v >> 27));
    case 13: return (a << (v & 63)) ^ (l >> (v & 63)) ^ (a >> (v >> 26));
    case 14: return (u << 5 | u >> 27) + (a << 13 | a >> 51);
    case 15: return (a >> 9 & 0x7FF) | (static_cast<int32_t>(u << 4) >> 21 & ~b);
    case 16: return static_cast<int8_t>(a) * static_cast<int16_t>(b) + static_cast<uint8_t>(b >> 8);
    case 17: return static_cast<int16_t>(static_cast<int16_t>(a) / 3 + static_cast<uint16_t>(b) % 11);
    case 18: return (i < j ? i : j) ^ (u > v ? u : v) ^ (l < m ? l : m);
    case 19: return (i < j) + 2 * (u <= v) + 4 * (l > m) + 8 * (a >= b) + 16 * (i == j || l != -1);
    case 20: return u >> 24 | (u >> 8 & 0xFF00) | (u << 8 & 0xFF0000) | u << 24;
    case 21: return bits(f + g) ^ bits(f - g) << 1;
    case 22: return bits(f * g);
    case 23: return bits(f / g);
    case 24: return bits(x + y) ^ bits(x - y) << 1;
    case 25: return bits(x * y);
    case 26: return bits(x / y) ^ bits(1 / x) << 1;
    case 27: return bits(sqrtf(f)) ^ bits(sqrt(x)) << 1;
    case 28: return bits(fmaf(f, g, f)) ^ bits(fma(x, y, -y)) << 1;
    case 29: return bits(floorf(f)) ^ bits(ceil(x)) << 1;
    case 30: return bits(rintf(f)) ^ bits(trunc(x)) << 1;
    case 31: return bits(roundf(f)) ^ bits(round(x)) << 1;
    case 32: return bits(fmodf(f, g));
    case 33: return bits(fmod(x, y));
    case 34: return bits(copysignf(f, g)) ^ bits(-fabs(x)) << 1;
    case 35: return bits(static_cast<float>(x));
    case 36: return bits(static_cast<float>(l)) ^ bits(static_cast<float>(a)) << 1;
    case 37: return bits(static_cast<double>(l)) ^ bits(static_cast<double>(a)) << 1;
    case 38: return bits(static_cast<float>(i)) ^ bits(static_cast<double>(u)) << 1;
    case 39: return fabsf(f) < 2e9F ? static_cast<int32_t>(f) : 0;
    case 40: return fabs(x) < 9e18 ? static_cast<int64_t>(x) : 0;
    case 41: return (f < g) + 2 * !(f >= g) + 4 * (x != y) + 8 * (x <= y) + 16 * (isinf(x) != 0);
    case 42: return fibonacci(u % 8);
    default: return sorted_bytes(a, v);
  }
}

// CUDA's versions of these are within a few ulps of the C library's. Those from kFirstFloat on compute in float.
inline constexpr int kApproximateCount = 14;
inline constexpr int kFirstFloat = 8;

ON_BOTH double approximate(int formula, double x) {
  auto f = static_cast<float>(x);
  switch (formula) {
    case 0: return sin(x);
    case 1: return cos(x * 1e12);
    case 2: return tan(x);
    case 3: return exp(x);
    case 4: return log(x);
    case 5: return pow(x, 1.7);
    case 6: return atan2(x, 3.0);
    case 7: return cbrt(x);
    case 8: return sinf(f);
    case 9: return cosf(f * 1e7F);
    case 10: return expf(f);
    case 11: return logf(f);
    case 12: return powf(f, 1.7F);
    default: return erff(f);
  }
}

}  // namespace formulas
