#pragma once

#include <string_view>
#include <vector>

#include "cuda-sim/machine/grid.hpp"

namespace craton::sim {

class Block;
struct Warp;

// Where an access lands.
struct Place {
  uint8_t* bytes;
  uint8_t* flags;
  bool is_global;
};

class Thread {
 public:
  enum class State : uint8_t { Ready, AtWarpOperation, AtBarrier, Exited };

  Thread(Grid& grid, Block& block, Warp& warp, uint32_t index);

  // Runs until the thread exits, waits for others or lets them have a turn.
  void run();

  Value& operator[](Slot slot) const { return registers_[slot]; }
  const Function& function() const { return *function_; }
  const Instruction& next_instruction() const { return *next_; }
  uint32_t lane() const;

  // Checks the memory access of an instruction whose first slot is the address, and records it.
  Place access(const Instruction& instruction, size_t size, AccessKind kind);
  // Publishes the thread's accesses so far to those who later read a flag with a volatile or atomic access.
  void fence();

  // Each of these returns what a Handler returns.
  const Instruction* call(const Instruction& instruction, const Function& callee);
  const Instruction* leave();
  const Instruction* exit();
  const Instruction* wait(const Instruction& instruction, State reason);
  const Instruction* after_polling(const Instruction& instruction);

  // Finishes the instruction at which the thread has waited.
  void resume();

  // Ends the launch with a violation at the instruction where the thread stands.
  [[noreturn]] void fail(CUresult code, std::string_view what) const;

  Grid& grid;
  Block& block;
  Warp& warp;
  const uint32_t index;  // within the block
  const uint32_t id;     // within the grid
  State state = State::Ready;

  // While waiting: the lanes or the barrier waited for, and the value that the others will see.
  uint32_t waits_for = 0;
  Value offer;

 private:
  // A suspended caller.
  struct Frame {
    const Function* function;
    const Instruction* call;
    size_t first_register;
    size_t first_local;
    uint64_t path;
  };

  void enter(const Function& function);
  uint64_t visit(const Instruction& instruction);
  void pass(size_t to, size_t from);
  Region& variable(Space space, Range range);
  void check_races(Region& region, Range range, Access access);
  bool follows(const Access& earlier) const;
  bool follows_fence(const Access& earlier) const;

  Value* registers_ = nullptr;
  const Function* function_ = nullptr;
  const Instruction* next_ = nullptr;
  std::vector<Value> register_stack_;
  std::vector<Region> locals_;
  size_t first_local_ = 0;
  uint64_t path_ = 0;  // a hash of the calls that led here
  std::vector<Frame> callers_;
};

}  // namespace craton::sim
