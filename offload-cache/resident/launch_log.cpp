#include "offload-cache/resident/launch_log.hpp"

#include <algorithm>
#include <map>

#include "offload-cache/cores_plan.hpp"
#include "offload-cache/resident/evaluator.hpp"
#include "offload-cache/write_back.hpp"
#include "vm/heap/pages.hpp"
#include "vm/heap/size_classes.hpp"
#include "vm/jdk/boot.hpp"

namespace craton::offload {
namespace {

using analyzer::Extent;

constexpr size_t kMostLaunches = 16'384;
constexpr size_t kMostBytes = size_t{1} << 30;
// Of the 65,530 that a process has. Small arrays would use them up long before the bytes.
constexpr size_t kMostMappings = 8192;
constexpr size_t kMappingsBesideChunks = 2;  // An array's header, and where its pages hide.
// A few seconds of a large GPU, and some minutes of the cores.
constexpr double kMostOperations = 1e13;
// The evaluator is a thousand times slower.
constexpr double kWeightWithoutCores = 100;

// Zeroes with the shape of a Java array. Only the pages that are touched take memory.
class StandIn {
 public:
  explicit StandIn(size_t bytes) : pages_(map_zeroes(vm::kPageSize + vm::align_up(bytes, vm::kPageSize))) {
    if (pages_ == nullptr) vm::abort_vm("there is no memory in which to recompute what the GPU has lost");
  }

  std::byte* elements() const { return pages_.get() + vm::kPageSize; }
  uint64_t reference() const { return reinterpret_cast<uintptr_t>(elements() - sizeof(vm::Array)); }

 private:
  Mapping pages_;
};

using StandIns = std::map<Mirror*, StandIn>;

const StandIn& stand_in_for(StandIns& stand_ins, Mirror* mirror) {
  return stand_ins.try_emplace(mirror, mirror->pages.all().size()).first->second;
}

void run_again(const LoggedLaunch& launch, StandIns& stand_ins) {
  analyzer::Binding binding = launch.binding;
  std::vector<StandIn> plain;
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    analyzer::Buffer& buffer = binding.buffers[i];
    const auto& [mirror, input] = launch.operands[i];
    if (mirror == nullptr) {
      const int size = classfile::size_of(buffer.element);
      std::ranges::copy(input, plain.emplace_back(touched(buffer).end * size).elements() + buffer.read.begin * size);
    }
    buffer.reference = (mirror != nullptr ? stand_in_for(stand_ins, mirror) : plain.back()).reference();
  }
  if (launch.on_cores == nullptr || !launch.on_cores->run_whole(binding)) evaluate_plan(*launch.plan, binding);
}

}  // namespace

void LaunchLog::add(LoggedLaunch launch) {
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    Mirror* const mirror = launch.operands[i].mirror;
    bytes_ += launch.operands[i].input.size();
    if (mirror == nullptr) continue;
    mirror->is_logged = true;
    mirror->for_each_chunk(Reach(launch.binding.buffers[i]), [&](size_t chunk, Extent read, Extent /*written*/) {
      int32_t& pledge = mirror->chunks[chunk].pledge;
      if (pledge < 0) {
        pledge = static_cast<int32_t>(pledges_.size());
        pledges_.push_back({mirror, chunk, launches_.size()});
        bytes_ += sizeof(Pledge);
      }
      pledges_[pledge].is_read |= !read.empty();
    });
  }
  operations_ += launch.operations * (launch.on_cores != nullptr ? 1 : kWeightWithoutCores);
  launches_.push_back(std::move(launch));
}

// A chunk that was only written matters to nothing but itself, and that is about to be current.
void LaunchLog::release(Mirror& mirror, size_t chunk, bool is_replaced) {
  const int32_t index = mirror.chunks[chunk].pledge;
  if (index < 0 || !pledges_[index].is_read || pledges_[index].saved != nullptr) return;
  pledges_[index].saved = mirror.pages.save(chunk, is_replaced);
  bytes_ += mirror.pages.bytes_of(chunk).size();
  ++mappings_;
}

void LaunchLog::dispose_of(std::unique_ptr<Mirror> dead) {
  std::ranges::for_each(dead->chunks, [](Mirror::Chunk& chunk) { chunk.dirty = {}; });
  if (!dead->is_logged) return dead->array.unmap();
  bytes_ += dead->pages.all().size();
  mappings_ += dead->mappings + kMappingsBesideChunks;
  dead_.push_back(std::move(dead));
}

bool LaunchLog::is_full() const {
  return launches_.size() >= kMostLaunches || bytes_ >= kMostBytes || mappings_ >= kMostMappings ||
         operations_ >= kMostOperations;
}

void LaunchLog::replay() {
  StandIns stand_ins;
  auto pledge = pledges_.begin();
  for (size_t i = 0; i < launches_.size(); ++i) {
    for (; pledge != pledges_.end() && pledge->launch == i; ++pledge) {
      const GuardedPages& pages = pledge->mirror->pages;
      const Extent bytes = pages.bytes_of(pledge->chunk);
      std::copy_n(pledge->saved != nullptr ? pledge->saved.get() : pages.find(bytes.begin), bytes.size(),
                  stand_in_for(stand_ins, pledge->mirror).elements() + bytes.begin);
    }
    run_again(launches_[i], stand_ins);
  }
  for (const auto& [mirror, stand_in] : stand_ins) {
    for (Mirror::Chunk& chunk : mirror->chunks) {
      const Extent dirty = std::exchange(chunk.dirty, {});
      if (!dirty.empty()) std::copy_n(stand_in.elements() + dirty.begin, dirty.size(), mirror->pages.find(dirty.begin));
    }
  }
}

void LaunchLog::clear() {
  for (const Pledge& pledge : pledges_) {
    pledge.mirror->chunks[pledge.chunk].pledge = -1;
    pledge.mirror->is_logged = false;
  }
  for (const std::unique_ptr<Mirror>& dead : dead_) dead->array.unmap();
  *this = {};
}

}  // namespace craton::offload
