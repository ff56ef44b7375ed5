#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "vm/compiled/abi.hpp"

namespace craton::jit {

struct MachineText {
  vm::EntryPoint::Code entry = nullptr;
  void* body = nullptr;  // Method::compiled, if it is a whole method's.
  std::span<const uint8_t> extent;
  std::function<void()> free;
};

// Owns all compiled methods, from the start of their compilation until no thread can be in them. It knows what each
// has assumed, and takes it out of use before that changes. No holder of its lock waits for the world to stop.
class CodeCache {
 public:
  struct Code : vm::CompiledCode {
    using CompiledCode::CompiledCode;
    enum class State : uint8_t { Compiling, Installed, Retired };

    State state = State::Compiling;
    MachineText text;
    std::vector<const void*> assumed;
    std::vector<vm::Object*> constants;
  };

  // Each compilation begins, and is then either installed or abandoned.
  Code& begin(vm::EntryPoint& point);
  // As Strategy::assume.
  bool assume(Code& code, const void* fact);
  // Keeps them alive with the code. It is for the thread that has found them, before that leaves Java.
  static void keep_constants(Code& code, std::vector<vm::Object*> constants);
  // In place of the entry point's earlier code. False if it has been invalidated meanwhile.
  bool install(Code& code, MachineText text);
  void abandon(Code& code);

  // As vm::CompilerHook::change.
  void change(vm::Thread& thread, const void* fact, const std::function<void()>& apply);

  // As vm::CompilerHook::redefined.
  void redefined(vm::Method& method);
  // With the world stopped, and none of it being compiled: disowns the code of unloaded classes. It needs no memory.
  void forget_unloaded();
  // Frees that code. If the cache has grown enough, it also stops the world to find the code that is out of use and
  // that no thread is in. Called as Java code.
  void free_dead_code(vm::Thread& thread);

 private:
  struct Fact {
    std::vector<Code*> dependents;
    int changes = 0;  // That have invalidated code.
  };

  bool is_relied_on(const void* fact) const;
  void retire(Code& code);
  void invalidate_dependents(const void* fact);
  void find_dead_code(vm::Thread& thread);
  template <typename IsDead>
  void disown_if(IsDead is_dead);
  void forget_assumptions(Code& code);

  std::mutex mutex_;
  std::list<Code> all_;
  std::list<Code> dead_;  // Their entry points may be gone.
  std::unordered_map<const vm::EntryPoint*, Code*> installed_;
  std::unordered_map<const void*, Fact> facts_;
  size_t bytes_ = 0;
  size_t bytes_after_sweep_ = 0;
};

}  // namespace craton::jit
