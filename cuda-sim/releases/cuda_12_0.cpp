// An older driver: it takes PTX up to 8.0, and lacks the entry points of cuda_13_0.cpp.

#include "cuda-sim/driver/driver.hpp"

namespace craton::sim {

const Release kRelease = {12000, 80};

}  // namespace craton::sim
