#include "cpu-jit/methods/loop_polls.hpp"

#include <algorithm>
#include <bit>

namespace craton::jit {

using ir::Op;
using ir::Type;

LoopPolls::LoopPolls(Unit& unit, const Counter& counter, size_t index, std::vector<Ref> starts, const State& at_start,
                     vm::EntryPoint& point)
    : unit_(unit),
      out_(unit.out),
      counter_(counter),
      index_(index),
      starts_(std::move(starts)),
      at_start_(at_start),
      point_(point),
      entry_(unit.open_gap()) {}

void LoopPolls::begin_header(std::vector<Ref> phis, const State* at_header) {
  phis_ = std::move(phis);
  at_header_ = at_header;
}

void LoopPolls::test(Test test) {
  test_ = std::move(test);
  test_gap_ = unit_.open_gap();
}

Arrival LoopPolls::finish(const std::string& header, size_t work, bool repeats) {
  if (test_gap_.text == nullptr) return enter(header);
  // A power of two leaves the vectorised loop no remainder.
  const size_t trips = std::bit_floor(kWorkBetweenPolls / std::max<size_t>(work, 1));
  const std::optional<uint64_t> known = repeats ? constant_trips() : 0;
  if (known && *known <= trips) {
    unit_.add_work(*known * work);
    write_test();
    return enter(header);
  }
  unit_.add_work(kWorkBetweenPolls);
  // Each strip starts by running the header again, which must therefore have done nothing that shows.
  if (trips <= 1 || test_gap_.flow.state != at_header_) {
    poll_each_iteration();
  } else if (test_.first_bound != nullptr && has_stayed_within(trips)) {
    assume_short(trips);
  } else {
    return strip_mine(header, trips);
  }
  return enter(header);
}

// Perhaps one too many.
std::optional<uint64_t> LoopPolls::constant_trips() const {
  if (!starts_[index_]->constant || !test_.bound->constant) return {};
  return std::max<int64_t>((*test_.bound->constant - *starts_[index_]->constant) / counter_.step, 0) + 1;
}

// On average in the interpreter, and always in compiled code.
[[gnu::no_sanitize("thread")]] bool LoopPolls::has_stayed_within(size_t trips) const {
  return point_.ticks < trips * test_.ends && !point_.has_run_long;
}

// From the counter's value to the bound that stops it after at most that many trips.
int32_t LoopPolls::reach_of(size_t trips) const {
  const int64_t distance = std::min<int64_t>(static_cast<int64_t>(trips) * std::abs(int64_t{counter_.step}), 1 << 30);
  return static_cast<int32_t>(distance - (ir::is_inclusive(counter_.condition) ? 1 : 0)) * (counter_.step > 0 ? 1 : -1);
}

Arrival LoopPolls::enter(const std::string& header) {
  const Unit::InGap there(unit_, entry_);
  return unit_.jump(header, starts_);
}

void LoopPolls::write_test() {
  const Unit::InGap there(unit_, test_gap_);
  unit_.branch(test_.is_done, test_.if_done, test_.if_not_done, test_.skew);
}

// Makes the test, and goes on where the loop does.
void LoopPolls::begin_iteration(double skew) {
  const std::string next = out_.new_label();
  unit_.branch(test_.is_done, test_.if_done, next, skew);
  out_.begin_block(next);
}

void LoopPolls::poll_each_iteration() {
  const Unit::InGap there(unit_, test_gap_);
  begin_iteration(test_.skew);
  unit_.poll();
  unit_.jump(test_.if_not_done, {});
}

// The loop repeats the guard, in case it moves its bound. LLVM removes that one where it finds that it does not.
void LoopPolls::assume_short(size_t trips) {
  std::string end;
  const auto guard_bound = [&](Ref bound, const State& state) {
    unit_.flow.state = unit_.setting_flag(state, point_.has_run_long);
    unit_.guard(out_.value("icmp {} i64 {}, {}", counter_.step > 0 ? "sle" : "sge",
                           out_.value("sext i32 {} to i64", bound->text), end));
  };
  {
    const Unit::InGap there(unit_, entry_);
    end = out_.value("add nsw i64 {}, {}", out_.value("sext i32 {} to i64", starts_[index_]->text), reach_of(trips));
    guard_bound(test_.first_bound, at_start_);
  }
  if (test_.bound == test_.first_bound) return write_test();
  const Unit::InGap there(unit_, test_gap_);
  begin_iteration(test_.skew);
  guard_bound(test_.bound, *at_header_);
  unit_.jump(test_.if_not_done, {});
}

Arrival LoopPolls::strip_mine(const std::string& header, size_t trips) {
  const Op nearer = counter_.step > 0 ? Op::Min : Op::Max;
  const Op further = counter_.step > 0 ? Op::Max : Op::Min;
  const std::string strip = out_.new_label();
  const Ref end = unit_.make(Type::Int, out_.new_name());
  std::vector<Arrival> arrivals = {enter(strip)};
  {
    const Unit::InGap there(unit_, test_gap_);
    const Ref operands[] = {phis_[index_], apply(nearer, test_.bound, end)};
    const auto has_ended = static_cast<int64_t>(ir::negated(counter_.condition));
    const std::string strip_done = out_.new_label();
    unit_.branch(unit_.compute({Op::Compare, Type::Bool, Type::Int, has_ended}, operands)->text, strip_done,
                 test_.if_not_done, test_.skew);
    out_.begin_block(strip_done);
    begin_iteration(1);
    unit_.set_flag(point_.has_run_long);
    unit_.poll();
    arrivals.push_back(unit_.jump(strip, phis_));
  }

  const Unit::InGap there(unit_, entry_);
  out_.begin_block(strip);
  std::vector<Ref> starts(starts_.size());
  for (size_t i = 0; i < starts.size(); ++i)
    starts[i] = unit_.make(starts_[i]->type, out_.value("{}", unit_.phi(arrivals, i)));
  // This changes no value. It tells LLVM what it knew of the plain loop, such as that the counter is not negative.
  starts[index_] = apply(further, starts[index_], starts_[index_]);
  const int32_t reach = reach_of(trips);
  const Ref base = apply(nearer, starts[index_], unit_.constant(Type::Int, counter_.furthest_bound() - reach));
  out_.line("{} = add nsw i32 {}, {}", end->text, base->text, reach);
  return unit_.jump(header, std::move(starts));
}

Ref LoopPolls::apply(Op op, Ref x, Ref y) {
  const Ref operands[] = {x, y};
  return unit_.compute({op, Type::Int, Type::Int}, operands);
}

}  // namespace craton::jit
