#pragma once

#include <atomic>
#include <unordered_map>

#include "cpu-jit/methods/unit.hpp"

namespace craton::jit {

// Makes a counted loop's checks once, in front of it. As the body is lowered, inlined calls included, what is invariant
// or linear in the counter gets a twin in the preheader: its value in the first iteration. A check of twins covers the
// whole range of the counter, and if it fails the interpreter takes the loop from its start.
//
// Nothing here knows what the loop writes. The loop keeps its loads and checks, and skips a range check only while the
// loads behind it still equal their twins. LLVM folds all that away where it finds that memory has not changed.
class LoopPredicates {
 public:
  // Opens the preheader at the unit's current place, and goes on after it. `has_failed` is set at run time.
  LoopPredicates(Unit& unit, const Counter& counter, const State& at_start, std::atomic<bool>& has_failed);

  void start_counting(Ref counter, Ref start);
  // Just before the header's test. Leaves the loop if its counter could wrap.
  void limit(Ref bound);
  void finish();

  // Each follows what the loop has just done. `is_typed` says that the array or object is surely of the type that the
  // access needs, even ahead of the loop's casts.
  void computed(Ref result, const ir::Operation& operation, std::span<const Ref> operands);
  void measured(Ref length, Ref array, bool is_typed);
  void loaded(Ref result, ir::Element element, Ref array, Ref index, bool is_typed);
  void read(Ref result, const vm::Field& field, Ref object, bool is_typed);
  void identified(Ref exact, Ref object);

  // Its twin, if it does not depend on the counter. Otherwise null.
  Ref invariant(Ref value) const;

  // Makes the check, in the preheader as far as it can.
  void check_range(Ref index, Ref length);

  // The code being lowered may not run in every iteration, so it only shares the checks that other code has made.
  bool is_conditional = false;

 private:
  struct Twin {
    Ref first;
    Ref slope = nullptr;                             // What it gains when the counter gains one; null if invariant.
    std::vector<std::pair<Ref, Ref>> premises = {};  // It is right while each of these values equals its twin.
  };

  std::optional<Twin> twin_of(Ref value) const;
  void add_invariant(Ref value, Ref first);
  template <typename Write>
  Ref once(const std::string& key, bool has_guards, Write write);
  Ref apply(ir::Op op, Ref x, Ref y);
  bool cover_range(const Twin& index, Ref length);
  Ref slope_of(ir::Op op, const Twin& x, const Twin& y);
  std::string to_long(Ref value);

  Unit& unit_;
  Writer& out_;
  const Counter counter_;
  const size_t first_serial_;
  std::unordered_map<Ref, Twin> twins_;
  std::unordered_map<std::string, Ref> written_;  // What the preheader has, by a description.

  Unit::Gap preheader_;
  std::string end_label_;

  Ref start_ = nullptr;
  std::optional<Twin> bound_;
  std::string span_;  // From the counter's first value to its last, as an i64.
  std::string is_empty_;
};

}  // namespace craton::jit
