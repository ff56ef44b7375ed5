#pragma once

#include "cpu-jit/methods/unit.hpp"

namespace craton::jit {

// Bounds the time for which a counted loop runs without a poll. A poll in each iteration would keep LLVM from
// vectorising it, so it gets the first of these that applies:
// - nothing, if it has a constant and small number of trips;
// - a poll in each iteration after all, if one iteration may take long;
// - one guard ahead of it that it is short, if it has been so far;
// - strip-mining: an outer loop polls, and gives it a limited number of iterations at a time.
//
// The choice depends on the body and what is inlined there, so the loop's entry and its test are written last.
class LoopPolls {
 public:
  // The header's test of the counter, which goes to one of two labels.
  struct Test {
    Ref bound;
    Ref first_bound;  // What the bound is ahead of the loop; null if that is not known.
    std::string is_done;
    std::string if_done;
    std::string if_not_done;
    double skew;
    uint8_t ends;  // How often the interpreter has left the loop here, up to a ceiling.
  };

  // Takes the unit's current place for the loop's entry. `starts` are the first values of the header's phis, of which
  // the counter has that index. The counter must be unable to wrap.
  LoopPolls(Unit& unit, const Counter& counter, size_t index, std::vector<Ref> starts, const State& at_start,
            vm::EntryPoint& point);

  void begin_header(std::vector<Ref> phis, const State* at_header);
  // Ends the unit's current block.
  void test(Test test);
  // `work` is that of one iteration. Returns the way into the header.
  Arrival finish(const std::string& header, size_t work, bool repeats);

 private:
  std::optional<uint64_t> constant_trips() const;
  bool has_stayed_within(size_t trips) const;
  int32_t reach_of(size_t trips) const;
  Arrival enter(const std::string& header);
  void write_test();
  void begin_iteration(double skew);
  void poll_each_iteration();
  void assume_short(size_t trips);
  Arrival strip_mine(const std::string& header, size_t trips);
  Ref apply(ir::Op op, Ref x, Ref y);

  Unit& unit_;
  Writer& out_;
  const Counter counter_;
  const size_t index_;
  const std::vector<Ref> starts_;
  const State& at_start_;
  vm::EntryPoint& point_;
  Unit::Gap entry_;

  std::vector<Ref> phis_;
  const State* at_header_ = nullptr;
  Test test_{};
  Unit::Gap test_gap_;
};

}  // namespace craton::jit
