#include "support/assert.hpp"

#include <cstdlib>

#include "support/output.hpp"

namespace craton {

void assertion_failed(const char* condition, const char* reason, const char* file, int line) {
  print_message(stderr, "{}:{}: assertion failed: {} ({})\n", file, line, reason, condition);
  std::abort();
}

}  // namespace craton
