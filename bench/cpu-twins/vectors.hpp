#pragma once

#include <cstring>
#include <utility>

#include "bench/cpu-twins/twin.hpp"

#define INLINE inline __attribute__((always_inline))
#define UNROLL _Pragma("clang loop unroll(full)")

namespace craton::twins {

using Doubles = double __attribute__((ext_vector_type(8)));
using Floats = float __attribute__((ext_vector_type(16)));

INLINE Doubles load(const double* p) {
  Doubles v;
  std::memcpy(&v, p, sizeof v);
  return v;
}
INLINE Floats load(const float* p) {
  Floats v;
  std::memcpy(&v, p, sizeof v);
  return v;
}
INLINE void store(double* p, Doubles v) { std::memcpy(p, &v, sizeof v); }
INLINE void store(float* p, Floats v) { std::memcpy(p, &v, sizeof v); }

// Interleaves the lower or the upper halves of two vectors.
template <int Half, class Vector, size_t... L>
INLINE Vector zip(Vector a, Vector b, std::index_sequence<L...>) {
  constexpr int n = sizeof...(L);
  return __builtin_shufflevector(a, b, (L / 2 + Half * n / 2 + L % 2 * n)...);
}

template <class Vector, size_t N>
INLINE void transpose(Vector (&v)[N]) {
  UNROLL for (size_t pass = 1; pass < N; pass *= 2) {
    Vector t[N];
    UNROLL for (size_t i = 0; i < N / 2; i++) {
      t[2 * i] = zip<0>(v[i], v[i + N / 2], std::make_index_sequence<N>());
      t[2 * i + 1] = zip<1>(v[i], v[i + N / 2], std::make_index_sequence<N>());
    }
    UNROLL for (size_t i = 0; i < N; i++) v[i] = t[i];
  }
}

// The dot products of x with a vector's worth of rows, each summed from left to right.
template <class T>
INLINE auto dots(const T* rows, long pitch, const T* x, long n) {
  constexpr int N = 64 / sizeof(T);
  decltype(load(x)) sum = 0, block[N];
  for (long j = 0; j < n; j += N) {
    UNROLL for (int r = 0; r < N; r++) block[r] = load(rows + r * pitch + j) * load(x + j);
    transpose(block);
    UNROLL for (int r = 0; r < N; r++) sum += block[r];
  }
  return sum;
}

// Four rows by 32 columns of a matrix product, in registers. A panel is 32 columns, packed.
struct Tile {
  Doubles at[4][4] = {};
  INLINE void read(const double* p, long pitch) {
    UNROLL for (int t = 0; t < 16; t++) at[t / 4][t % 4] = load(p + t / 4 * pitch + t % 4 * 8);
  }
  INLINE void write(double* p, long pitch) {
    UNROLL for (int t = 0; t < 16; t++) store(p + t / 4 * pitch + t % 4 * 8, at[t / 4][t % 4]);
  }
  template <int Sign = 1>
  INLINE void add(const double* a, long per_row, long per_k, const double* panel, long count) {
    for (long k = 0; k < count; k++) UNROLL for (int t = 0; t < 16; t++) {
        Doubles term = a[t / 4 * per_row + k * per_k] * load(panel + k * 32 + t % 4 * 8);
        at[t / 4][t % 4] = Sign > 0 ? at[t / 4][t % 4] + term : at[t / 4][t % 4] - term;
      }
  }
};

inline void pack(double* panel, const double* from, long pitch, long rows) {
  for (long k = 0; k < rows; k++) std::memcpy(panel + k * 32, from + k * pitch, 32 * sizeof(double));
}

inline void unpack(const double* panel, double* to, long pitch, long rows) {
  for (long k = 0; k < rows; k++) std::memcpy(to + k * pitch, panel + k * 32, 32 * sizeof(double));
}

inline Matrix panels(long count, long rows) { return Matrix(count, 0, (rows + 4) * 32); }

}  // namespace craton::twins
