#include <algorithm>
#include <cmath>
#include <cstring>

#include "maths/functions.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/builtins.hpp"
#include "vm/natives/registration.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jdk {
namespace {

double square_root(Thread& /*thread*/, double x) { return std::sqrt(x); }

// The library's own falls back on BigDecimal.
template <typename T>
T fused_multiply_add(Thread& /*thread*/, T x, T y, T z) {
  return std::fma(x, y, z);
}

// Every tier and target computes these alike, where the library would call StrictMath.
template <size_t kIndex>
Slot transcendental(Thread& /*thread*/, Slot* arguments) {
  static const maths::Function& function = maths::functions()[kIndex];
  return Slot::of(function.fastest(arguments[0].as<double>(), function.arity == 2 ? arguments[2].as<double>() : 0));
}

template <size_t... kIndex>
void register_transcendentals(std::index_sequence<kIndex...> /*indices*/) {
  const std::span<const maths::Function> all = maths::functions();
  register_builtins("java/lang/Math", {{all[kIndex].name, {}, transcendental<kIndex>}...});
}

bool latin1_equals(Thread& thread, Array* first, Array* second) {
  return std::ranges::equal(non_null(thread, first)->elements<uint8_t>(),
                            non_null(thread, second)->elements<uint8_t>());
}

int32_t latin1_hash(Thread& thread, Array* bytes) {
  uint32_t hash = 0;
  for (const uint8_t byte : non_null(thread, bytes)->elements<uint8_t>()) hash = 31 * hash + byte;
  return static_cast<int32_t>(hash);
}

}  // namespace

void register_intrinsics() {
  for (const std::string_view math : {"java/lang/Math", "java/lang/StrictMath"}) {
    register_builtins(math, {
                                {"sqrt", "(D)D", builtin<square_root>},
                                {"fma", "(DDD)D", builtin<fused_multiply_add<double>>},
                                {"fma", "(FFF)F", builtin<fused_multiply_add<float>>},
                            });
  }
  register_transcendentals(std::make_index_sequence<maths::kFunctionCount>());
  register_builtins("java/lang/StringLatin1", {
                                                  {"equals", "([B[B)Z", builtin<latin1_equals>},
                                                  {"hashCode", "([B)I", builtin<latin1_hash>},
                                              });
}

}  // namespace craton::vm::jdk
