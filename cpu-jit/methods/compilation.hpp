#pragma once

#include "cpu-jit/fast/code_space.hpp"
#include "cpu-jit/methods/code_cache.hpp"
#include "cpu-jit/methods/front/unit.hpp"

namespace craton::jit {

// What the policy has decided for one compilation. Most of it is as in Strategy.
struct Order {
  vm::EntryPoint& point;
  Tier tier;
  bool is_top_tier;
  bool prunes;
  bool is_early;
  bool stresses_exits;
  bool is_hurried;  // LLVM is not to optimise it.
};

struct Compiled {
  enum class Outcome : uint8_t { Installed, Invalidated, Refused };
  Outcome outcome = Outcome::Refused;
  size_t bytes = 0;
};

// Takes an entry point through either tier, into the cache. Any number of threads may use it at once.
class Compilations {
 public:
  // Called as Java code, of which it spends only the building. It may throw std::bad_alloc.
  Compiled run(vm::Thread& thread, const Order& order);

  CodeCache cache;

 private:
  Result<MachineText> generate_quickly(Unit unit, const Order& order);

  fast::CodeSpace space_;
};

}  // namespace craton::jit
