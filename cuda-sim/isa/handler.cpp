#include "cuda-sim/isa/handler.hpp"

#include <cfenv>

namespace craton::sim {
namespace {

// The arithmetic is behind an indirect call, so the compiler cannot move it out from between the two switches.
template <int kMode>
const Instruction* with_rounding(const Instruction& instruction, Thread& thread) {
  std::fesetround(kMode);
  const Instruction* next = instruction.then(instruction, thread);
  std::fesetround(FE_TONEAREST);
  return next;
}

}  // namespace

uint32_t nan_bits(Thread& thread) {
  if (!thread.grid.launch.random_nans) return 0x7FFFFFFF;
  return 0x7FC00000 | static_cast<uint32_t>(thread.grid.random.next());
}

void set_rounded_handler(Instruction& instruction, Handler handler, size_t rounding) {
  const Handler by_rounding[] = {handler, with_rounding<FE_TOWARDZERO>, with_rounding<FE_DOWNWARD>,
                                 with_rounding<FE_UPWARD>};
  instruction.run = by_rounding[rounding];
  instruction.then = handler;
}

void take_flush(Decoder& decoder) {
  decoder.instruction.flush = decoder.take("ftz");
  if (decoder.instruction.flush) decoder.forbid_if_generated("Java keeps denormals");
}

void take_saturate(Decoder& decoder) {
  decoder.instruction.saturate = decoder.take("sat");
  if (decoder.instruction.saturate) decoder.forbid_if_generated("Java does not saturate");
}

Type take_arithmetic_type(Decoder& decoder, std::string_view types) {
  Type type = decoder.take_type(types);
  if (type.bits == 16) decoder.forbid_if_generated("16-bit arithmetic is machine-specific");
  return type;
}

}  // namespace craton::sim
