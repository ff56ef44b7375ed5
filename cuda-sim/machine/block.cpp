#include "cuda-sim/machine/block.hpp"

#include <numeric>

namespace craton::sim {
namespace {

using enum Thread::State;

constexpr int kPollingRoundsPerTurn = 8;

bool has_lane(uint32_t mask, const Thread& thread) { return (mask >> thread.lane() & 1) != 0; }

}  // namespace

bool Warp::advance(Random& random) {
  std::array<uint8_t, kWarpSize> order{};
  std::iota(order.begin(), order.end(), 0);
  std::span<uint8_t> turns(order.data(), lanes.size());
  while (true) {
    random.shuffle(turns);
    for (uint8_t lane : turns) {
      if (lanes[lane].state == Ready) lanes[lane].run();
    }
    bool is_polling = std::ranges::find(lanes, Ready, &Thread::state) != lanes.end();
    bool has_resumed = false;
    for (const Thread& thread : lanes) has_resumed |= thread.state == AtWarpOperation && complete_operation(thread);
    if (is_polling) return true;
    if (!has_resumed) break;
  }
  // Every lane has exited or waits for the block, so no warp-wide access is still open.
  sectors.clear();
  return false;
}

bool Warp::complete_operation(const Thread& thread) {
  group = 0;
  for (const Thread& other : lanes) {
    if (!has_lane(thread.waits_for, other) || other.state == Exited) continue;
    bool has_arrived = other.state == AtWarpOperation && other.waits_for == thread.waits_for &&
                       other.next_instruction().then == thread.next_instruction().then;
    if (!has_arrived) return false;
    group |= 1U << other.lane();
  }
  for (Thread& member : lanes) {
    if (has_lane(group, member)) member.resume();
  }
  return true;
}

Block::Block(Grid& grid, uint32_t index)
    : index(index),
      first_thread(index * grid.threads_per_block),
      shared_variables(grid.launch.program->shared_variables.size()),
      grid_(grid),
      warps_((grid.threads_per_block + kWarpSize - 1) / kWarpSize) {
  for (size_t i : grid.launch.kernel->shared_variables) {
    const Variable& variable = grid.launch.program->shared_variables[i];
    size_t bytes = i == Program::kDynamicShared ? grid.launch.dynamic_shared_bytes : variable.bytes;
    shared_variables[i] = Region(variable.name, variable_address(i, variable.alignment), bytes);
  }
  threads_.reserve(grid.threads_per_block);
  for (uint32_t i = 0; i < grid.threads_per_block; ++i) threads_.emplace_back(grid, *this, warps_[i / kWarpSize], i);
  std::span<Thread> rest = threads_;
  for (Warp& warp : warps_) {
    warp.lanes = rest.first(std::min<size_t>(kWarpSize, rest.size()));
    rest = rest.subspan(warp.lanes.size());
    warp_order_.push_back(&warp);
  }
}

bool Block::advance() {
  for (int rounds = 0; rounds < kPollingRoundsPerTurn;) {
    grid_.random.shuffle(std::span(warp_order_));
    bool is_polling = false;
    for (Warp* warp : warp_order_) is_polling |= warp->advance(grid_.random);
    if (is_polling) {
      ++rounds;
    } else if (!complete_barrier()) {
      return true;
    }
  }
  return false;
}

// Called when no thread can run. Returns false if that is because all have exited.
bool Block::complete_barrier() {
  if (auto stuck = std::ranges::find(threads_, AtWarpOperation, &Thread::state); stuck != threads_.end()) {
    stuck->fail(CUDA_ERROR_LAUNCH_FAILED,
                fmt::format("bad mask: not all lanes of {:#010x} reach this operation with it", stuck->waits_for));
  }
  auto first = std::ranges::find(threads_, AtBarrier, &Thread::state);
  if (first == threads_.end()) return false;
  arrivals = 0;
  votes = {};
  for (const Thread& thread : threads_) {
    check_arrival(*first, thread);
    if (thread.state == Exited) continue;
    ++arrivals;
    votes = {votes.bits + thread.offer.bits, std::max(votes.poison, thread.offer.poison)};
  }
  last_barrier = ++grid_.time;
  for (Thread& thread : threads_) {
    if (thread.state == AtBarrier) thread.resume();
  }
  return true;
}

void Block::check_arrival(const Thread& first, const Thread& other) const {
  const Instruction& barrier = first.next_instruction();
  if (other.state == Exited) {
    if (barrier.mode != kAlignedBarrier) return;
    first.fail(CUDA_ERROR_LAUNCH_FAILED, fmt::format("{} has exited before this barrier", grid_.name_thread(other.id)));
  }
  const Instruction& reached = other.next_instruction();
  bool must_be_same = barrier.mode == kAlignedBarrier || reached.mode == kAlignedBarrier;
  if (other.waits_for != first.waits_for || reached.then != barrier.then || (must_be_same && &reached != &barrier)) {
    first.fail(CUDA_ERROR_LAUNCH_FAILED, fmt::format("divergent barrier: {} waits at another, on line {}",
                                                     grid_.name_thread(other.id), reached.line));
  }
}

}  // namespace craton::sim
