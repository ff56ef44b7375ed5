#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "bench/cpu-twins/plain.h"
#include "bench/twins/java_random.hpp"

// Hand-scheduled twins of the programs in test_classes/numerics. Each has its program's inputs, and the same order of
// arithmetic for each result. Packing and transposing are timed, and no time steps are fused.
namespace craton::twins {

struct Checksum;

struct Run {
  std::vector<long> size;  // The fields of the program's record Size.
  int rounds = 1;
  bool plain = false;  // Whether to take the loops of plain.c in place of the hand-scheduled ones.

  // Prints what the program does: the time of each round, and the checksum.
  void measure(const std::function<void()>& reset, const std::function<void()>& round,
               const std::function<Checksum()>& result) const;
};

// Rows start on cache lines, and zeros lie to the right and below, so that a tile may overrun the edge.
inline long pitch_for(long columns) { return (columns + 31) / 32 * 32 + 16; }

template <class T>
class Grid {
 public:
  Grid(long rows, long columns, long pitch = 0)
      : rows(rows),
        columns(columns),
        pitch(pitch != 0 ? pitch : pitch_for(columns)),
        data_(static_cast<T*>(std::aligned_alloc(64, bytes())), &std::free) {
    clear();
  }

  T* operator[](long i) const { return data_.get() + i * pitch; }
  void clear() { std::memset(data_.get(), 0, bytes()); }
  void copy(const Grid& from) { std::memcpy(data_.get(), from[0], bytes()); }
  void swap(Grid& other) noexcept { data_.swap(other.data_); }

  template <class F>
  void fill(F value) {
    for (long i = 0; i < rows; i++) std::generate_n((*this)[i], columns, value);
  }

  long rows, columns, pitch;

 private:
  size_t bytes() const { return ((rows + 32) * pitch * sizeof(T) + 63) / 64 * 64; }

  std::unique_ptr<T, void (*)(void*)> data_;
};

using Matrix = Grid<double>;

inline Matrix random_matrix(JavaRandom& random, long rows, long columns, long pitch = 0) {
  Matrix m(rows, columns, pitch);
  m.fill([&] { return random.next_double() - 0.5; });
  return m;
}

struct Checksum {
  uint64_t hash = 0;

  void add(int value) { hash = hash * 1000003 + static_cast<int64_t>(value); }
  void add(float value) { add(std::bit_cast<int>(value)); }
  void add(double value) { hash = (hash ^ hash >> 32) * 1000003 + std::bit_cast<uint64_t>(value); }
  void add(const Cell& cell) {
    for (double value : {cell.depth, cell.flow_x, cell.flow_y}) add(value);
  }

  template <class T>
  Checksum& all(const T* values, long count) {
    for (long i = 0; i < count; i++) add(values[i]);
    return *this;
  }

  template <class T>
  Checksum& all(const Grid<T>& grid) {
    for (long i = 0; i < grid.rows; i++) all(grid[i], grid.columns);
    return *this;
  }
};

void alternating_sweeps(const Run& run);
void buffer_layers(const Run& run);
void cavity(const Run& run);
void column_product(const Run& run);
void correlation(const Run& run);
void cursor_filter(const Run& run);
void gram_schmidt(const Run& run);
void heat_plate(const Run& run);
void knapsack(const Run& run);
void multigrid(const Run& run);
void pivoted_lu(const Run& run);
void power_iteration(const Run& run);
void rank_update(const Run& run);
void regression(const Run& run);
void shallow_water(const Run& run);
void triangular_product(const Run& run);

}  // namespace craton::twins
