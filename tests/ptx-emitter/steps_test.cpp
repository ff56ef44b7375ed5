#include <fmt/core.h>
#include <gtest/gtest.h>

#include "analyzer/plan/specialization.hpp"
#include "ir/passes/pipeline.hpp"
#include "loops/strides.hpp"
#include "ptx-emitter/emitter.hpp"
#include "support/log.hpp"
#include "tests/harness/step_goldens.hpp"
#include "tests/ptx-emitter/plans.hpp"

namespace craton::ptx {
namespace {

// What is printed while a method of Steps is planned and emitted, with a variant and a jammed copy of one plan each.
std::vector<std::string> steps_of(const std::string& method) {
  std::vector<std::string> printed;
  set_log_sink([&](LogLevel, std::string_view, std::string_view message) { printed.emplace_back(message); });
  ir::print_steps_of("Steps." + method);
  std::vector<analyzer::KernelPlan> plans = fixture("Steps")[method];
  for (const analyzer::KernelPlan& plan : plans) EXPECT_TRUE(emit_kernel(plan, method));
  if (method == "divide") {
    const auto by = std::ranges::find(plans.at(0).scalars, ir::Type::Double) - plans[0].scalars.begin();
    const analyzer::Constant four = {analyzer::kMaxDimensions + static_cast<uint32_t>(by), ir::bits_of(4.0)};
    analyzer::specialize(plans[0], {&four, 1});
  } else if (method == "column") {
    const ir::CurrentMethod current(plans.at(0).method);
    ir::after_step("planning", plans[0].body);
    ir::unroll_and_jam(plans[0].body, 0, 2);
  }
  ir::print_steps_of("");
  set_log_sink({});
  return printed;
}

// Each golden has the IR before and after the first run of a step that changes it.
TEST(Steps, WriteTheGoldenIr) {
  const std::pair<const char*, std::vector<const char*>> cases[] = {
      {"divide",
       {"drop_guarded_checks", "name_arrays", "map_to_grid", "pick_scalars", "multiply_by_exact_reciprocals"}},
      {"mark", {"lower_null_checks", "add_mask_stores"}},
      {"count", {"fold_into_bins", "share_bins"}},
      {"invert", {"count_scattered_stores"}},
      {"column", {"reassociate_subscripts", "jam"}},
      {"addAll", {"promote_elements", "cache_loads"}},
      {"columnSums", {"lower_addresses", "unroll_counted_loops"}},
      {"contains", {"speculate_invariant"}},
      {"squareTwice", {"unroll_constant_loops"}},
      {"sum", {"place_tile", "align_accesses", "guard_accesses", "split_reductions", "jam_points"}},
      {"strided", {"extract_loop", "turn_shifts_into_products"}},
      {"differences", {"relate_subscripts"}}};
  for (const auto& [method, steps] : cases) {
    const std::vector<std::string> printed = steps_of(method);
    for (const char* step : steps) {
      harness::expect_step_golden(printed, fmt::format("Steps.{}", method), step, "tests/ptx-emitter/golden/steps");
    }
  }
}

TEST(Recurrences, AreFoundForAffineSubscriptsOnly) {
  const Plans plans = fixture("Goldens");
  const auto recurrence_of_last_load = [&](const std::string& method) {
    const ir::Function& fn = plans.at(method)[0].body;
    const ir::Loops loops(fn, ir::Dominators(fn));
    const auto load = std::ranges::find(fn.insts.rbegin(), fn.insts.rend(), ir::Op::Load, &ir::Inst::op);
    return ir::Recurrences(fn, loops, loops.innermost(load->block)).of(load->operands[1]);
  };
  EXPECT_FALSE(recurrence_of_last_load("roots"));

  // m[row * sums.length + column], as `row` goes up.
  const std::optional<ir::Recurrence> down_a_column = recurrence_of_last_load("columnSums");
  ASSERT_TRUE(down_a_column);
  const auto& [factors, coefficient] = *down_a_column->stride.monomials().begin();
  EXPECT_EQ(down_a_column->stride, ir::Polynomial::of_value(factors.at(0)));
  EXPECT_EQ(plans.at("columnSums")[0].body[factors[0]].op, ir::Op::Param);
}

}  // namespace
}  // namespace craton::ptx
