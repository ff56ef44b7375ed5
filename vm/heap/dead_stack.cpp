#include "vm/heap/dead_stack.hpp"

#include <array>
#include <cstring>

namespace craton::vm {

[[gnu::noinline]] void clear_dead_stack() {
  std::array<char, size_t{16} << 10> dead;
  explicit_bzero(dead.data(), dead.size());
}

}  // namespace craton::vm
