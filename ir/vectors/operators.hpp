#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ir/vectors/lane_writer.hpp"

// The Vector API's operators, by the names that the JDK has for their codes. None for one that is left to its Java
// code.
namespace craton::ir {

// The operands all have the result's lanes.
std::optional<Vec> apply_operator(LaneWriter& out, std::string_view name, std::span<const Vec> in);
std::optional<Vec> compare_lanes(LaneWriter& out, std::string_view name, Vec left, Vec right);

struct LaneReduction {
  Op op;
  Bits identity;
};
std::optional<LaneReduction> find_reduction(std::string_view name, Element element);

}  // namespace craton::ir
