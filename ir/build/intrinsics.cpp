#include "ir/build/intrinsics.hpp"

#include <algorithm>
#include <string>

#include "ir/core/term.hpp"
#include "maths/exponential.hpp"
#include "maths/functions.hpp"
#include "maths/trigonometric.hpp"

namespace craton::ir {
namespace {

using maths::kInfinity;
using Kind = Intrinsic::Kind;

Term boolean(const Term& condition) { return select(condition, 1, 0); }
Term sign_bit(Type type) { return is_wide(type) ? Term(INT64_MIN) : Term(INT32_MIN); }
Term clamp(const Term& x, int32_t limit) { return max(min(x, limit), -limit); }

// Integers.

Term checked_sum(const Term& a, const Term& b) {
  const Term sum = a + b;
  require(((a ^ sum) & (b ^ sum)) >= 0);
  return sum;
}

Term checked_difference(const Term& a, const Term& b) {
  const Term difference = a - b;
  require(((a ^ b) & (a ^ difference)) >= 0);
  return difference;
}

Term checked_int(const Term& wide) {
  const Term narrow = wide.to(Type::Int);
  require(narrow.to(Type::Long) == wide);
  return narrow;
}

Term checked_product(const Term& a, const Term& b) {
  const Term x = a.to(Type::Long);
  const Term y = b.to(Type::Long);
  const Term low = x * y;
  if (a.type() == Type::Int) return checked_int(low);
  require(Term::uniform(Op::MulHigh, x, y) == -(low >> 63));
  return low;
}

Term negatable(const Term& x) {
  require(x != sign_bit(x.type()));
  return x;
}

// Truncating division rounds up when it leaves a remainder whose sign is not the divisor's.
Term if_rounded_up(const Term& remainder, const Term& divisor, const Term& corrected, const Term& otherwise) {
  return select(divisor > 0, select(remainder < 0, corrected, otherwise), select(remainder > 0, corrected, otherwise));
}

Term floor_div(const Term& a, const Term& b) {
  check_nonzero(Op::CheckZero, b);
  const Term quotient = a / b;
  return if_rounded_up(a - quotient * b, b, quotient - 1, quotient);
}

Term floor_mod(const Term& a, const Term& b) {
  check_nonzero(Op::CheckZero, b);
  const Term remainder = a % b;
  return if_rounded_up(remainder, b, remainder + b, remainder).to(b.type());
}

Term order(const Term& a, const Term& b, const Term& if_neither = 0) {
  return select(a < b, -1, select(a > b, 1, if_neither));
}

Term unsigned_order(const Term& a, const Term& b) { return order(a ^ sign_bit(a.type()), b ^ sign_bit(b.type())); }

Term bit_count(const Term& x) { return Term::apply(Op::BitCount, Type::Int, {x}); }
Term leading_zeros(const Term& x) { return Term::apply(Op::LeadingZeros, Type::Int, {x}); }
Term rotate_left(const Term& x, const Term& count) { return x << count | x >> -count; }

Term reverse_bytes(const Term& x) {
  const auto swap = [](const Term& word, uint64_t lower, int32_t width) {
    return (word & lower) << width | (word >> width & lower);
  };
  const Term pairs = swap(x, 0x00FF00FF00FF00FF, 8);
  return x.type() == Type::Int ? rotate_left(pairs, 16) : rotate_left(swap(pairs, 0x0000FFFF0000FFFF, 16), 32);
}

// Floating point.

Term canonical_bits(const Term& x) {
  return select(is_nan(x), is_wide(x.type()) ? 0x7FF8000000000000 : 0x7FC00000, to_bits(x));
}

Term exponent_bits(const Term& x) { return to_bits(x) & to_bits(Term(kInfinity).to(x.type())); }

Term exponent(const Term& x) {
  return is_wide(x.type()) ? (exponent_bits(x) >> 52).to(Type::Int) - 1023 : (exponent_bits(x) >> 23) - 127;
}

Term ulp(const Term& x) {
  const bool wide = is_wide(x.type());
  const Term unit = from_bits(exponent_bits(x)) * (wide ? 0x1p-52 : 0x1p-23);
  return select(is_nan(x), x, select(unit == 0, wide ? 0x1p-1074 : 0x1p-149, unit));
}

Term with_sign_of(const Term& magnitude, const Term& sign) {
  return from_bits(to_bits(abs(magnitude)) | (to_bits(sign) & sign_bit(sign.type())));
}

// The targets' NaNs differ in their signs, and this is the one function besides the raw ones that would show it.
Term copy_sign(const Term& magnitude, const Term& sign) {
  check_nonzero(Op::Require, select(is_nan(sign), 0, 1));
  return with_sign_of(magnitude, sign);
}

// Adding zero makes -0.0 positive.
Term next_up(const Term& x) { return select(x < kInfinity, from_bits(to_bits(x + 0) + select(x < 0, -1, 1)), x); }
Term next_down(const Term& x) { return -next_up(-x); }

Term next_after(const Term& x, const Term& direction) {
  const Term start = x.to(Type::Double);
  const Term unmoved = select(is_nan(x), x, direction.to(x.type()));
  return select(start < direction, next_up(x), select(start > direction, next_down(x), unmoved));
}

Term round(const Term& x) {
  const Term wide = x.to(Type::Double);
  const Term whole = floor(wide);
  return select(wide - whole >= 0.5, whole + 1, whole).to(counterpart(x.type()));
}

// The full steps come last. So if an earlier one rounds, the result is zero, and otherwise it is rounded only once.
Term scale(const Term& x, const Term& count) {
  const auto power = [](const Term& n) { return from_bits((n + 1023).to(Type::Long) << 52); };
  const Term last = clamp(count, 1000);
  if (x.type() == Type::Float) return (x.to(Type::Double) * power(last)).to(Type::Float);
  const Term middle = clamp(count - last, 1000);
  return x * power(clamp(count - last - middle, 1000)) * power(middle) * power(last);
}

// Taking an even multiple away first leaves the quotient 0, 1 or 2, with a tie going to the even one. All is exact.
Term ieee_remainder(const Term& x, const Term& y) {
  const Term divisor = abs(y);
  const Term rest = abs(x) % (divisor + divisor);
  const Term less = rest - divisor;
  const Term nearest = select(rest + rest > divisor, select(less + less >= divisor, less - divisor, less), rest);
  return nearest * with_sign_of(1.0, x);
}

// A half has 5 bits of exponent and 10 of significand, where a float has 8 and 23.
constexpr int32_t kBitsHalfLacks = 13;
constexpr int32_t kBiasHalfLacks = (127 - 15) << 23;
constexpr int32_t kInfiniteHalf = 0x7C00;

Term half_to_float(const Term& half) {
  const Term magnitude = half & 0x7FFF;
  const Term widened = magnitude << kBitsHalfLacks;
  const Term subnormal = to_bits(magnitude.to(Type::Float) * 0x1p-24);
  const Term finite = select(magnitude < 0x400, subnormal, widened + kBiasHalfLacks);
  return from_bits(select(magnitude < kInfiniteHalf, finite, widened | 0x7F800000) | (half & 0x8000) << 16);
}

Term float_to_half(const Term& x) {
  const Term bits = to_bits(abs(x));
  // Beside 0.5, a float's last digit is worth a subnormal half's, so the sum is rounded as that must be.
  const Term subnormal = to_bits(abs(x) + 0.5) - 0x3F000000;
  const Term to_even = (bits >> kBitsHalfLacks & 1) + 0xFFF;
  const Term normal = min((bits - kBiasHalfLacks + to_even) >> kBitsHalfLacks, kInfiniteHalf);
  // Each bit of a NaN's payload leaves a trace, so that it stays a NaN.
  const Term nan = kInfiniteHalf | (bits >> kBitsHalfLacks & 0x3FF) | (bits >> 4 & 0x1FF) | (bits & 0xF);
  const Term magnitude = select(is_nan(x), nan, select(abs(x) < 0x1p-14, subnormal, normal));
  return magnitude | select(to_bits(x) < 0, -0x8000, 0);
}

// A method and its overloads. In the descriptor, T stands for each of `types`, and W for T's counterpart.
struct Method {
  std::string_view name;
  std::string_view descriptor;
  std::string_view types;
  Term (*expand)(const Term& a, const Term& b, const Term& c);
  Kind kind = Kind::KernelFormula;
  Op op = Op::Const;
};

#define CRATON_GIVES(formula) \
  []([[maybe_unused]] const Term& a, [[maybe_unused]] const Term& b, [[maybe_unused]] const Term& c) { return formula; }

// Their results are specified to the bit, so Math and StrictMath agree.
constexpr Method kExactMath[] = {
    {"abs", "(T)T", "IJFD", CRATON_GIVES(abs(a)), Kind::Operation, Op::Abs},
    {"min", "(TT)T", "IJFD", CRATON_GIVES(min(a, b)), Kind::Operation, Op::Min},
    {"max", "(TT)T", "IJFD", CRATON_GIVES(max(a, b)), Kind::Operation, Op::Max},
    {"sqrt", "(T)T", "D", CRATON_GIVES(sqrt(a)), Kind::Operation, Op::Sqrt},
    {"fma", "(TTT)T", "FD", CRATON_GIVES(fma(a, b, c)), Kind::Operation, Op::Fma},
    {"floor", "(T)T", "D", CRATON_GIVES(floor(a)), Kind::Formula},
    {"ceil", "(T)T", "D", CRATON_GIVES(Term::apply(Op::Ceil, Type::Double, {a})), Kind::Formula},
    {"rint", "(T)T", "D", CRATON_GIVES(rint(a)), Kind::Formula},
    {"round", "(T)W", "FD", CRATON_GIVES(round(a))},
    {"signum", "(T)T", "FD", CRATON_GIVES(select(a > 0, 1, select(a < 0, -1, a)))},
    {"ulp", "(T)T", "FD", CRATON_GIVES(ulp(a))},
    {"getExponent", "(T)I", "FD", CRATON_GIVES(exponent(a))},
    {"nextUp", "(T)T", "FD", CRATON_GIVES(next_up(a))},
    {"nextDown", "(T)T", "FD", CRATON_GIVES(next_down(a))},
    {"nextAfter", "(TD)T", "FD", CRATON_GIVES(next_after(a, b))},
    {"scalb", "(TI)T", "FD", CRATON_GIVES(scale(a, b))},
    {"IEEEremainder", "(TT)T", "D", CRATON_GIVES(ieee_remainder(a, b))},
    {"addExact", "(TT)T", "IJ", CRATON_GIVES(checked_sum(a, b))},
    {"subtractExact", "(TT)T", "IJ", CRATON_GIVES(checked_difference(a, b))},
    {"multiplyExact", "(TT)T", "IJ", CRATON_GIVES(checked_product(a, b))},
    {"multiplyExact", "(TI)T", "J", CRATON_GIVES(checked_product(a, b))},
    {"incrementExact", "(T)T", "IJ", CRATON_GIVES(negatable(a + 1))},
    {"decrementExact", "(T)T", "IJ", CRATON_GIVES(negatable(a) - 1)},
    {"negateExact", "(T)T", "IJ", CRATON_GIVES(-negatable(a))},
    {"absExact", "(T)T", "IJ", CRATON_GIVES(abs(negatable(a)))},
    {"toIntExact", "(T)I", "J", CRATON_GIVES(checked_int(a))},
    {"multiplyFull", "(TT)J", "I", CRATON_GIVES(a.to(Type::Long) * b)},
    {"multiplyHigh", "(TT)T", "J", CRATON_GIVES(Term::uniform(Op::MulHigh, a, b)), Kind::Formula},
    {"floorDiv", "(TT)T", "IJ", CRATON_GIVES(floor_div(a, b))},
    {"floorDiv", "(TI)T", "J", CRATON_GIVES(floor_div(a, b))},
    {"floorMod", "(TT)T", "IJ", CRATON_GIVES(floor_mod(a, b))},
    {"floorMod", "(TI)I", "J", CRATON_GIVES(floor_mod(a, b))},
};

// In line, a loop of the commonest ones can be vectorised, and a constant exponent prunes pow.
constexpr Kind kind_of_transcendental(std::string_view name) {
  return name == "exp" || name == "log" || name == "pow" ? Kind::Formula : Kind::Transcendental;
}

// StrictMath asks more of these.
constexpr Method kLooseMath[] = {{"copySign", "(TT)T", "FD", CRATON_GIVES(copy_sign(a, b))},
#define X(name, arity)                                                                                         \
  {#name, arity == 1 ? "(T)T" : "(TT)T", "D", CRATON_GIVES(maths::name(CRATON_MATHS_ARGUMENTS_##arity(a, b))), \
   kind_of_transcendental(#name)},
                                 CRATON_MATHS_FUNCTIONS(X)
#undef X
};

// Each is in the class that boxes T.
constexpr Method kBoxMethods[] = {
    {"min", "(TT)T", "IJFD", CRATON_GIVES(min(a, b))},
    {"max", "(TT)T", "IJFD", CRATON_GIVES(max(a, b))},
    {"sum", "(TT)T", "IJFD", CRATON_GIVES(a + b)},
    {"compare", "(TT)I", "IJ", CRATON_GIVES(order(a, b))},
    {"compare", "(TT)I", "FD", CRATON_GIVES(order(a, b, order(canonical_bits(a), canonical_bits(b))))},
    {"compareUnsigned", "(TT)I", "IJ", CRATON_GIVES(unsigned_order(a, b))},
    {"signum", "(T)I", "IJ", CRATON_GIVES(order(a, 0))},
    {"bitCount", "(T)I", "IJ", CRATON_GIVES(bit_count(a)), Kind::Formula},
    {"numberOfLeadingZeros", "(T)I", "IJ", CRATON_GIVES(leading_zeros(a)), Kind::Formula},
    {"numberOfTrailingZeros", "(T)I", "IJ", CRATON_GIVES(bit_count((a - 1) & ~a)), Kind::Formula},
    {"highestOneBit", "(T)T", "IJ", CRATON_GIVES((sign_bit(a.type()) >> leading_zeros(a)) & a)},
    {"lowestOneBit", "(T)T", "IJ", CRATON_GIVES(a & -a)},
    {"rotateLeft", "(TI)T", "IJ", CRATON_GIVES(rotate_left(a, b))},
    {"rotateRight", "(TI)T", "IJ", CRATON_GIVES(rotate_left(a, -b))},
    {"reverse", "(T)T", "IJ", CRATON_GIVES(Term::apply(Op::Reverse, a.type(), {a})), Kind::Formula},
    {"reverseBytes", "(T)T", "IJ", CRATON_GIVES(reverse_bytes(a)), Kind::Formula},
    {"isNaN", "(T)Z", "FD", CRATON_GIVES(boolean(is_nan(a)))},
    {"isInfinite", "(T)Z", "FD", CRATON_GIVES(boolean(abs(a) == kInfinity))},
    {"isFinite", "(T)Z", "FD", CRATON_GIVES(boolean(abs(a) < kInfinity))},
    {"floatToIntBits", "(T)W", "F", CRATON_GIVES(canonical_bits(a))},
    {"floatToRawIntBits", "(T)W", "F", CRATON_GIVES(to_bits(a)), Kind::Formula},
    {"intBitsToFloat", "(W)T", "F", CRATON_GIVES(from_bits(a)), Kind::Formula},
    {"float16ToFloat", "(S)T", "F", CRATON_GIVES(half_to_float(a)), Kind::Formula},
    {"floatToFloat16", "(T)S", "F", CRATON_GIVES(float_to_half(a)), Kind::Formula},
    {"doubleToLongBits", "(T)W", "D", CRATON_GIVES(canonical_bits(a))},
    {"doubleToRawLongBits", "(T)W", "D", CRATON_GIVES(to_bits(a)), Kind::Formula},
    {"longBitsToDouble", "(W)T", "D", CRATON_GIVES(from_bits(a)), Kind::Formula},
};

#undef CRATON_GIVES

const Method* find_in(std::span<const Method> methods, std::string_view types, const classfile::MemberRef& wanted) {
  for (const Method& method : methods) {
    if (method.name != wanted.name) continue;
    for (const char type : method.types) {
      std::string descriptor(method.descriptor);
      std::ranges::replace(descriptor, 'T', type);
      std::ranges::replace(descriptor, 'W', type == 'D' ? 'J' : 'I');
      if (descriptor == wanted.descriptor && types.find(type) != std::string_view::npos) return &method;
    }
  }
  return nullptr;
}

const Method* find_formula(const classfile::MemberRef& wanted) {
  constexpr struct {
    std::string_view holder;
    std::span<const Method> methods;
    std::string_view types;
  } kClasses[] = {{"java/lang/Math", kExactMath, "IJFD"},       {"java/lang/Math", kLooseMath, "FD"},
                  {"java/lang/StrictMath", kExactMath, "IJFD"}, {"java/lang/Integer", kBoxMethods, "I"},
                  {"java/lang/Long", kBoxMethods, "J"},         {"java/lang/Float", kBoxMethods, "F"},
                  {"java/lang/Double", kBoxMethods, "D"}};
  for (const auto& [holder, methods, types] : kClasses) {
    if (const Method* method = holder == wanted.class_name ? find_in(methods, types, wanted) : nullptr) return method;
  }
  return nullptr;
}

constexpr std::string_view kUnsafe = "jdk/internal/misc/Unsafe";
constexpr std::string_view kAtPlace = "(Ljava/lang/Object;J*";

// A final * stands for any ending. The first row that matches counts.
constexpr struct {
  std::string_view holder;
  std::string_view name;
  std::string_view descriptor;
  Kind kind;
} kOthers[] = {
    {"java/lang/Object", "<init>", "()V", Kind::ObjectConstructor},
    {"java/lang/Object", "getClass", "*", Kind::GetClass},
    {"[*", "clone", "()Ljava/lang/Object;", Kind::CloneArray},
    {"java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", Kind::ArrayCopy},
    {"java/lang/reflect/Array", "newArray", "*", Kind::NewArray},
    {"java/util/Objects", "checkIndex", "(II)I", Kind::CheckIndex},
    {"java/lang/Byte", "valueOf", "(B)*", Kind::Box},
    {"java/lang/Character", "valueOf", "(C)*", Kind::Box},
    {"java/lang/Short", "valueOf", "(S)*", Kind::Box},
    {"java/lang/Integer", "valueOf", "(I)*", Kind::Box},
    {"java/lang/Long", "valueOf", "(J)*", Kind::Box},
    {"java/lang/StringLatin1", "equals", "([B[B)Z", Kind::BytesEqual},
    {"java/lang/Class", "isArray", "()Z", Kind::IsArray},
    {"java/lang/Class", "isPrimitive", "()Z", Kind::IsPrimitive},
    {"java/lang/Class", "isInterface", "()Z", Kind::IsInterface},
    {"java/lang/Class", "isInstance", "*", Kind::IsInstance},
    {"java/lang/Class", "cast", "*", Kind::Cast},
    {"java/lang/Thread", "currentThread", "*", Kind::CurrentThread},
    {"java/lang/Thread", "currentCarrierThread", "*", Kind::CurrentCarrier},
    {"jdk/internal/reflect/Reflection", "getCallerClass", "*", Kind::CallerClass},
    {"java/lang/ref/Reference", "refersTo0", "*", Kind::RefersTo},
    {"java/lang/ref/PhantomReference", "refersTo0", "*", Kind::RefersTo},
    {"java/lang/ref/Reference", "reachabilityFence", "*", Kind::ReachabilityFence},
    {"java/lang/invoke/MethodHandleImpl", "isCompileConstant", "*", Kind::IsCompileConstant},
    {"java/lang/invoke/MethodHandleImpl", "profileBoolean", "*", Kind::ProfileBoolean},
    {kUnsafe, "allocateInstance", "*", Kind::AllocateInstance},
    {kUnsafe, "loadFence", "*", Kind::LightFence},
    {kUnsafe, "storeFence", "*", Kind::LightFence},
    {kUnsafe, "fullFence", "*", Kind::FullFence},
    {kUnsafe, "getAndAdd*", kAtPlace, Kind::GetAndAdd},
    {kUnsafe, "getAndSet*", kAtPlace, Kind::GetAndSet},
    {kUnsafe, "get*", kAtPlace, Kind::Get},
    {kUnsafe, "put*", kAtPlace, Kind::Put},
    {kUnsafe, "compareAndSet*", kAtPlace, Kind::CompareAndSet},
    {kUnsafe, "weakCompareAndSet*", kAtPlace, Kind::CompareAndSet},
    {kUnsafe, "compareAndExchange*", kAtPlace, Kind::CompareAndExchange},
};

bool matches(std::string_view pattern, std::string_view text) {
  return pattern.ends_with('*') ? text.starts_with(pattern.substr(0, pattern.size() - 1)) : text == pattern;
}

}  // namespace

std::optional<Intrinsic> find_intrinsic(const classfile::MemberRef& method) {
  if (const Method* found = find_formula(method)) return Intrinsic{found->kind, found->expand, found->op};
  for (const auto& [holder, name, descriptor, kind] : kOthers) {
    if (matches(holder, method.class_name) && matches(name, method.name) && matches(descriptor, method.descriptor)) {
      return Intrinsic{kind};
    }
  }
  return std::nullopt;
}

std::optional<Op> op_of_call(const classfile::MemberRef& method) {
  const Method* found = find_formula(method);
  return found != nullptr && found->kind == Kind::Operation ? std::optional(found->op) : std::nullopt;
}

ValueId emit_formula(Function& fn, BlockId block, const Intrinsic& intrinsic, std::span<const ValueId> arguments,
                     Position position) {
  const Cursor cursor = {fn, block, position};
  const auto argument = [&](size_t i) { return i < arguments.size() ? Term(cursor, arguments[i]) : Term(0); };
  return intrinsic.formula(argument(0), argument(1), argument(2)).value(cursor);
}

}  // namespace craton::ir
