#include "cpu-jit/methods/predicates.hpp"

#include <algorithm>

#include "cpu-jit/methods/heap_access.hpp"

namespace craton::jit {

using ir::Op;
using ir::Type;

LoopPredicates::LoopPredicates(Unit& unit, const Counter& counter, const State& at_start, std::atomic<bool>& has_failed)
    : unit_(unit),
      out_(unit.out),
      counter_(counter),
      first_serial_(unit.next_serial()),
      preheader_(unit.open_gap()),
      end_label_(out_.new_label()) {
  preheader_.flow.state = unit.setting_flag(at_start, has_failed);
  out_.begin_block(end_label_);
}

void LoopPredicates::start_counting(Ref counter, Ref start) {
  start_ = start;
  twins_[counter] = {start, unit_.constant(Type::Int, 1)};
}

void LoopPredicates::limit(Ref bound) {
  const bool ascends = counter_.step > 0;
  const auto forbid_wrapping = [&](Ref value) {
    if (counter_.may_wrap(value->constant.value_or(ascends ? INT32_MAX : INT32_MIN)))
      unit_.guard(out_.value("icmp {} i32 {}, {}", ascends ? "sle" : "sge", value->text, counter_.furthest_bound()));
  };
  forbid_wrapping(bound);
  const Ref first = invariant(bound);
  if (first == nullptr) return;
  bound_ = twin_of(bound);

  const Unit::InGap there(unit_, preheader_);
  forbid_wrapping(first);
  const int toward_start = ascends ? -1 : 1;
  const std::string last =
      out_.value("add i64 {}, {}", to_long(first), ir::is_inclusive(counter_.condition) ? 0 : toward_start);
  span_ = out_.value("sub i64 {}, {}", last, to_long(start_));
  is_empty_ = out_.value("icmp {} i64 {}, 0", ascends ? "slt" : "sgt", span_);
  span_ = out_.value("sub i64 {}, {}", span_, out_.value("srem i64 {}, {}", span_, counter_.step));
}

void LoopPredicates::finish() {
  const Unit::InGap there(unit_, preheader_);
  out_.line("br label %{}", end_label_);
}

std::optional<LoopPredicates::Twin> LoopPredicates::twin_of(Ref value) const {
  if (value->object != nullptr) return {};
  if (value->constant || value->serial < first_serial_) return Twin{value};
  const auto found = twins_.find(value);
  return found != twins_.end() ? std::optional(found->second) : std::nullopt;
}

Ref LoopPredicates::invariant(Ref value) const {
  const std::optional<Twin> twin = twin_of(value);
  return twin && twin->slope == nullptr ? twin->first : nullptr;
}

void LoopPredicates::add_invariant(Ref value, Ref first) {
  if (first != nullptr) twins_.try_emplace(value, Twin{first, nullptr, {{value, first}}});
}

// Null if it is new, and its guards might fail where the loop would not have come to it.
template <typename Write>
Ref LoopPredicates::once(const std::string& key, bool has_guards, Write write) {
  if (const auto known = written_.find(key); known != written_.end()) return known->second;
  if (has_guards && is_conditional) return nullptr;
  const Unit::InGap there(unit_, preheader_);
  const Ref value = write();
  return written_[key] = value;
}

Ref LoopPredicates::apply(Op op, Ref x, Ref y) {
  const Ref operands[] = {x, y};
  return once(fmt::format("{} {} {}", ir::info(op).text, x->text, y->text), false,
              [&] { return unit_.compute({op, Type::Int, Type::Int}, operands); });
}

std::string LoopPredicates::to_long(Ref value) { return out_.value("sext i32 {} to i64", value->text); }

// Slopes wrap as the values do. Null if the result is not linear.
Ref LoopPredicates::slope_of(Op op, const Twin& x, const Twin& y) {
  const auto or_zero = [&](Ref slope) { return slope != nullptr ? slope : unit_.constant(Type::Int, 0); };
  if (op == Op::Add || op == Op::Sub) return apply(op, or_zero(x.slope), or_zero(y.slope));
  if ((op == Op::Mul || op == Op::Shl) && y.slope == nullptr) return apply(op, x.slope, y.first);
  return op == Op::Mul && x.slope == nullptr ? apply(op, x.first, y.slope) : nullptr;
}

void LoopPredicates::computed(Ref result, const ir::Operation& operation, std::span<const Ref> operands) {
  if (operation.result != Type::Int || operation.operand != Type::Int || operands.size() != 2 || result->constant)
    return;
  const std::optional<Twin> x = twin_of(operands[0]);
  const std::optional<Twin> y = twin_of(operands[1]);
  if (!x || !y) return;
  if (x->slope == nullptr && y->slope == nullptr) return add_invariant(result, apply(operation.op, x->first, y->first));
  const Ref slope = slope_of(operation.op, *x, *y);
  if (slope == nullptr) return;
  Twin twin{apply(operation.op, x->first, y->first), slope, x->premises};
  // Each value is named once, or a chain of doublings would double the list.
  for (const auto& premise : y->premises) {
    if (std::ranges::count(twin.premises, premise) == 0) twin.premises.push_back(premise);
  }
  twins_.try_emplace(result, std::move(twin));
}

void LoopPredicates::measured(Ref length, Ref array, bool is_typed) {
  const Ref first = invariant(array);
  if (first == nullptr || !(is_typed || (first->bound != nullptr && first->bound->is_array()))) return;
  const Ref twin = once("length " + first->text, true, [&] {
    unit_.require_non_null(first);
    return unit_.length_of(first);
  });
  add_invariant(length, twin);
}

void LoopPredicates::loaded(Ref result, ir::Element element, Ref array, Ref index, bool is_typed) {
  const Ref first = invariant(array);
  const Ref position = invariant(index);
  if (first == nullptr || position == nullptr || (result->type != Type::Ref && result->type != Type::Int)) return;
  if (!is_typed && (first->bound == nullptr || !first->bound->is_array() || first->bound->element_type != element))
    return;
  const Ref twin = once(fmt::format("{} {} {}", element_name(element), first->text, position->text), true, [&] {
    unit_.require_non_null(first);
    check_index(unit_, position, unit_.length_of(first));
    return read_element(unit_, element, first, position);
  });
  add_invariant(result, twin);
}

void LoopPredicates::read(Ref result, const vm::Field& field, Ref object, bool is_typed) {
  if (field.is(classfile::kVolatile) || result->constant) return;
  if (result->type != Type::Ref && result->type != Type::Int) return;
  Ref first = nullptr;
  if (!field.is_static()) {
    first = invariant(object);
    if (first == nullptr || !(is_typed || (first->bound != nullptr && first->bound->is_subtype_of(*field.holder))))
      return;
  }
  const std::string key = fmt::format("{} {}", address_of(&field), first != nullptr ? first->text : "");
  add_invariant(result,
                once(key, first != nullptr && !first->is_non_null, [&] { return read_field(unit_, first, field); }));
}

void LoopPredicates::identified(Ref exact, Ref object) {
  const Ref first = invariant(object);
  if (first == nullptr || first->constant || first->is_exact || exact->exact_class() == nullptr) return;
  const std::string klass = unit_.class_word(exact);
  const Ref twin = once(fmt::format("class {} {}", first->text, klass), true, [&] {
    unit_.require_non_null(first);
    unit_.guard(out_.value("icmp eq i32 {}, {}", unit_.class_word(first), klass));
    return narrowed(unit_, first, *exact->exact_class(), true);
  });
  add_invariant(exact, twin);
}

// The last index cannot overflow 64 bits. With both ends in range, no index between them has wrapped.
bool LoopPredicates::cover_range(const Twin& index, Ref length) {
  const auto check_ends = [&] {
    const std::string last =
        out_.value("add i64 {}, {}", to_long(index.first), out_.value("mul i64 {}, {}", to_long(index.slope), span_));
    const std::string starts_inside = out_.value("icmp ult i32 {}, {}", index.first->text, length->text);
    const std::string ends_inside = out_.value("icmp ult i64 {}, {}", last, to_long(length));
    unit_.guard(out_.value("or i1 {}, {}", is_empty_, out_.value("and i1 {}, {}", starts_inside, ends_inside)));
    return length;
  };
  return once(fmt::format("range {} {} {}", index.first->text, index.slope->text, length->text), true, check_ends) !=
         nullptr;
}

void LoopPredicates::check_range(Ref index, Ref length) {
  const std::optional<Twin> moving = twin_of(index);
  const std::optional<Twin> size = twin_of(length);
  if (moving && size && moving->slope == nullptr) {
    once(fmt::format("index {} {}", moving->first->text, size->first->text), true, [&] {
      check_index(unit_, moving->first, size->first);
      return size->first;
    });
  }
  if (!moving || moving->slope == nullptr || !size || !bound_ || !cover_range(*moving, size->first))
    return check_index(unit_, index, length);
  std::string is_covered = "true";
  for (const Twin& twin : {*moving, *size, *bound_}) {
    for (const auto& [value, first] : twin.premises)
      is_covered = out_.value("and i1 {}, {}", is_covered, out_.value("icmp eq i32 {}, {}", value->text, first->text));
  }
  unit_.guard(out_.value("or i1 {}, {}", is_covered, out_.value("icmp ult i32 {}, {}", index->text, length->text)));
}

}  // namespace craton::jit
