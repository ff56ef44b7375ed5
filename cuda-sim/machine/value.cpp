#include "cuda-sim/machine/value.hpp"

#include "cuda-sim/base/error.hpp"

namespace craton::sim {

void poison_reaches(const char* use, Poison poison) {
  uint32_t line = poison >> 8;
  std::string origin;
  switch (static_cast<Cause>(poison & 0xFF)) {
    case Cause::UnsetRegister: origin = "a register that was never set, first named"; break;
    case Cause::UndefinedMemory: origin = "a load of undefined memory"; break;
    case Cause::Division: origin = "a division by zero or of MIN by -1"; break;
    case Cause::AbsentLane: origin = "a shuffle from an absent lane"; break;
  }
  violate(CUDA_ERROR_LAUNCH_FAILED, "poison reaches {}; it comes from {} on line {}", use, origin, line);
}

}  // namespace craton::sim
