#include "ir/inlining/atomics.hpp"

namespace craton::ir {

Value access_virtual_field(Emitter& code, Objects& objects, const Origin& origin, Intrinsic::Kind kind,
                           const Value& object, const Field& field, std::span<const Value> values) {
  using Kind = Intrinsic::Kind;
  Value before = objects.get_field(object, field);
  const auto put = [&](const Value& value) { objects.put_field(origin, object, field, value); };
  switch (kind) {
    case Kind::Get: return before;
    case Kind::Put: put(values[0]); return {};
    case Kind::GetAndSet: put(values[0]); return before;
    case Kind::GetAndAdd:
      put(code.primitive(code.emit(Op::Add, before.type, {before.id, values[0].id})));
      return before;
    default: break;
  }
  ValueId is_expected = code.constant(Type::Bool, 1);
  if (before != values[0]) {
    is_expected = before.type == Type::Ref ? objects.are_same(before, values[0])
                                           : code.compare(Condition::Eq, before.id, values[0].id);
  }
  const auto arm = [&](size_t has_failed) {
    if (has_failed == 0) put(values[1]);
    return Value{};
  };
  code.choose(2, [&](size_t) { return is_expected; }, arm);
  return kind == Kind::CompareAndSet ? code.primitive(code.to_flag(is_expected)) : before;
}

}  // namespace craton::ir
