#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "cuda-sim/base/random.hpp"

namespace craton::sim {

// The 32-byte sectors that one warp's accesses have touched. Lanes run one after another here, so a warp-wide access
// is pieced together afterwards: it is the nth execution of one instruction by each of the lanes.
// Every global access passes through this set, hence open addressing on a 64-bit hash instead of a node-based one.
class SectorSet {
 public:
  // Whether the sector of `address` is new to the warp-wide access that `access` identifies.
  bool insert(uint64_t access, uint64_t address) {
    if (2 * size_ >= keys_.size()) grow();
    return add(scramble(access + address / kSectorBytes) | 1);
  }

  void clear() {
    keys_.clear();
    size_ = 0;
  }

 private:
  static constexpr uint64_t kSectorBytes = 32;

  bool add(uint64_t key) {
    for (size_t i = key >> 1;; ++i) {
      uint64_t& entry = keys_[i & (keys_.size() - 1)];
      if (entry == key) return false;
      if (entry != 0) continue;
      entry = key;
      ++size_;
      return true;
    }
  }

  void grow() {
    std::vector<uint64_t> old = std::exchange(keys_, std::vector<uint64_t>(std::max<size_t>(64, 4 * keys_.size())));
    size_ = 0;
    for (uint64_t key : old) {
      if (key != 0) add(key);
    }
  }

  std::vector<uint64_t> keys_;
  size_t size_ = 0;
};

}  // namespace craton::sim
