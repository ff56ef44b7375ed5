#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace craton::sim {

// Addresses from `begin` up to `end`. Host and device addresses never coincide, so one type serves both.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  static Range of(uint64_t address, uint64_t size) { return {address, address + size}; }
  static Range of(const void* address, uint64_t size) { return of(reinterpret_cast<uint64_t>(address), size); }

  uint64_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool contains(Range other) const { return begin <= other.begin && other.begin <= other.end && other.end <= end; }
  void include(Range other) { *this = empty() ? other : Range{std::min(begin, other.begin), std::max(end, other.end)}; }
};

// What a copy or a launch did to a range, which decides whether another stream may use it at the same time.
struct Footprint {
  enum class Kind : uint8_t { Read, Write, Atomic };
  Range range;
  Kind kind;

  bool conflicts(const Footprint& other) const {
    return range.overlaps(other.range) && (kind != other.kind || kind == Kind::Write);
  }
};

using Footprints = std::vector<Footprint>;

}  // namespace craton::sim
