#include "cuda-sim/machine/grid.hpp"

#include <cfenv>
#include <list>
#include <numeric>
#include <optional>

#include "cuda-sim/machine/block.hpp"

namespace craton::sim {
namespace {

constexpr size_t kMaxResidentBlocks = 64;

// The host thread may have chosen another rounding mode, or to flush denormals.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

// Hands out each block once.
class BlockOrder {
 public:
  BlockOrder(uint32_t count, Random& random)
      : started_(count), left_(count), position_(random.below(count)), stride_(random.below(count) + 1) {
    while (std::gcd(stride_, uint64_t{count}) != 1) ++stride_;
  }

  bool empty() const { return left_ == 0; }

  uint32_t any() {
    while (started_[position_]) position_ = (position_ + stride_) % started_.size();
    return start(position_);
  }

  uint32_t lowest() {
    while (started_[lowest_]) ++lowest_;
    return start(lowest_);
  }

 private:
  uint32_t start(uint32_t block) {
    started_[block] = true;
    --left_;
    return block;
  }

  std::vector<bool> started_;
  uint32_t left_;
  uint64_t position_;
  uint64_t stride_;
  uint32_t lowest_ = 0;
};

std::string name_position(uint32_t index, const Dimensions& size) {
  return fmt::format("({},{},{})", coordinate(index, size, 0), coordinate(index, size, 1), coordinate(index, size, 2));
}

}  // namespace

Grid::Grid(const Launch& launch, GlobalMemory& memory, KernelCounters& counters)
    : launch(launch),
      threads_per_block(volume(launch.block_size)),
      counters(counters),
      random(launch.seed),
      instructions_left(launch.instruction_limit),
      memory_(memory) {
  for (const Variable& parameter : launch.kernel->kernel_parameters) {
    size_t index = parameters.size();
    Region& region =
        parameters.emplace_back(parameter.name, variable_address(index, parameter.alignment), parameter.bytes);
    std::ranges::copy(launch.arguments[index], region.define(region.range()).begin());
  }
}

Grid::~Grid() {
  counters.instructions += launch.instruction_limit - instructions_left;
  for (Allocation* allocation : touched_) {
    allocation->history = {};
    allocation->touched = {};
    allocation->is_touched = false;
  }
}

Footprints Grid::run() {
  if (volume(launch.grid_size) > UINT32_MAX / threads_per_block) {
    violate(CUDA_ERROR_LAUNCH_TIMEOUT, "the simulator runs at most {} threads in a launch", UINT32_MAX);
  }
  DefaultFloatEnvironment environment;
  run_blocks();
  Footprints footprints;
  for (const Allocation* allocation : touched_) {
    for (size_t kind = 0; kind < allocation->touched.size(); ++kind) {
      Range range = allocation->touched[kind];
      if (!range.empty()) footprints.push_back({range, static_cast<Footprint::Kind>(kind)});
    }
  }
  return footprints;
}

// Blocks run one at a time, in a seeded order. One that keeps polling memory is set aside, and then the lowest
// waiting block starts, as on hardware: a loop that watches for a fault in an earlier iteration does come to an end.
void Grid::run_blocks() {
  BlockOrder order(volume(launch.grid_size), random);
  std::list<Block> resident;
  while (!order.empty() || !resident.empty()) {
    if (!order.empty() && resident.size() < kMaxResidentBlocks) {
      resident.emplace_back(*this, resident.empty() ? order.any() : order.lowest());
    }
    resident.remove_if([](Block& block) { return block.advance(); });
  }
}

std::string Grid::name_thread(uint32_t thread) const {
  return fmt::format("block {} thread {}", name_position(thread / threads_per_block, launch.grid_size),
                     name_position(thread % threads_per_block, launch.block_size));
}

}  // namespace craton::sim
