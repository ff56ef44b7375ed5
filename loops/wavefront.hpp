#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <vector>

#include "loops/schedule.hpp"

namespace craton::ir {

// Skews and tiles a grid of two dimensions, in which a point needs only those that are no later in either once row i is
// shifted skew * i columns to the right. Threads each run a band of rows, a little behind the band above.
class Wavefront {
 public:
  Wavefront(int64_t rows, int64_t columns, int32_t skew, int threads);

  int64_t bands() const { return std::ssize(reached_); }
  int64_t most_tiles_of_band() const;

  // Waits for the band above as it goes, so that one must have been begun. A tile is to run row by row.
  void run_band(int64_t band, const std::function<void(const Tile&)>& run);

 private:
  struct alignas(64) Progress {
    std::atomic<int64_t> column = 0;  // Once shifted. This band and all above it have finished those before it.
  };

  void await(int64_t band, int64_t column) const;

  const int64_t rows_;
  const int64_t columns_;
  const int64_t skew_;
  const int64_t height_;
  const int64_t width_;
  std::vector<Progress> reached_;
};

}  // namespace craton::ir
