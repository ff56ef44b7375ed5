#pragma once

#include <cstdint>
#include <string>

namespace craton::vm {

// Assembly for a class T whose initializer is valid but unlike anything javac writes: it shuffles the stack, keeps
// values there across branches and loops, and overwrites locals whose old values are still on it. It reports a hash of
// all that it computed to LoadCases.
std::string random_code(uint32_t seed);

}  // namespace craton::vm
