#include "loops/wavefront.hpp"

#include <immintrin.h>

#include <algorithm>
#include <thread>

namespace craton::ir {
namespace {

// Only a band's last row has to pass from one core to another.
constexpr int64_t kTallestBand = 16;
constexpr int64_t kNarrowestTile = 16;
constexpr int64_t kWidestTile = 512;
// Of a row or a column, for each thread, so that they spend little time waiting for the first and the last tiles.
constexpr int64_t kTilesPerThread = 4;
constexpr int kSpinsBeforeYielding = 2000;

}  // namespace

Wavefront::Wavefront(int64_t rows, int64_t columns, int32_t skew, int threads)
    : rows_(rows),
      columns_(columns),
      skew_(skew),
      height_(std::clamp<int64_t>(rows / (kTilesPerThread * threads), 1, kTallestBand)),
      width_(std::clamp(columns / (kTilesPerThread * threads), kNarrowestTile, kWidestTile)),
      reached_((rows + height_ - 1) / height_) {}

int64_t Wavefront::most_tiles_of_band() const {
  return ((columns_ + skew_ * height_) / width_ + 1) * (skew_ == 0 ? 1 : height_);
}

void Wavefront::await(int64_t band, int64_t column) const {
  for (int spins = 0; reached_[band].column.load(std::memory_order_acquire) < column; ++spins) {
    spins < kSpinsBeforeYielding ? _mm_pause() : std::this_thread::yield();
  }
}

void Wavefront::run_band(int64_t band, const std::function<void(const Tile&)>& run) {
  const int64_t top = band * height_;
  const int64_t bottom = std::min(top + height_, rows_);
  const int64_t last = skew_ * (bottom - 1) + columns_;
  const int64_t rows_per_tile = skew_ == 0 ? bottom - top : 1;
  for (int64_t left = skew_ * top; left < last; left += width_) {
    const int64_t right = left + width_;
    if (band > 0) await(band - 1, right);
    for (int64_t row = top; row < bottom; row += rows_per_tile) {
      const auto in_row = [&](int64_t column) {
        return static_cast<uint32_t>(std::clamp<int64_t>(column - skew_ * row, 0, columns_));
      };
      if (in_row(left) == in_row(right)) continue;
      run({{static_cast<uint32_t>(row), in_row(left), 0},
           {static_cast<uint32_t>(row + rows_per_tile), in_row(right), 1}});
    }
    // A band above ends no further to the right, so it has finished if this one has.
    reached_[band].column.store(right < last ? right : INT64_MAX, std::memory_order_release);
  }
}

}  // namespace craton::ir
