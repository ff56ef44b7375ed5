#pragma once

#include <cstdint>
#include <optional>

#include "analyzer/kernel/kernel_plan.hpp"
#include "loops/schedule.hpp"

namespace craton::jit {

// The vector instructions that kernels may use, numbered as by HotSpot's -XX:UseAVX.
enum class VectorSet : uint8_t { Sse, Avx, Avx2, Avx512 };

VectorSet host_vector_set();

// How a kernel's points are arranged in time and in registers. It never reorders the arithmetic of a point.
struct LaneMapping {
  VectorSet vectors;
  ir::Schedule schedule;

  // A gang has `lanes()` points along this dimension, in several registers. What is left over goes one register's worth
  // at a time, under a mask.
  std::optional<uint32_t> lane_dimension = {};
  int lanes_per_register = 1;

  // A gang is also unrolled and jammed `rows()` times along this one.
  std::optional<uint32_t> row_dimension = {};

  // They may leave an inner loop at different times.
  bool lanes_may_idle = false;
  // A lane might loop for ever in an iteration that Java would not reach, while an earlier one waits to fault. So a
  // gang that makes very many trips gives up.
  bool has_trip_budget = false;

  int lanes() const { return lane_dimension ? schedule.step[*lane_dimension] : 1; }
  int rows() const { return row_dimension ? schedule.step[*row_dimension] : 1; }
};

LaneMapping map_lanes(const analyzer::KernelPlan& plan, VectorSet vectors, bool is_scalar);

}  // namespace craton::jit
