#include "offload-cache/gpu/resident/launch_log.hpp"

#include <algorithm>

#include "offload-cache/cores/cores_plan.hpp"
#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/gpu/resident/evaluator.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "vm/heap/pages.hpp"
#include "vm/heap/size_classes.hpp"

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

// A stand-in has the shape of a Java array: a page that ends in a header of zeroes, and then the elements.
size_t stand_in_bytes(size_t element_bytes) { return vm::kPageSize + vm::align_up(element_bytes, vm::kPageSize); }
std::byte* elements_of(std::byte* stand_in) { return stand_in + vm::kPageSize; }

size_t stand_in_bytes(const analyzer::Buffer& buffer) {
  return stand_in_bytes(touched(buffer).end * classfile::size_of(buffer.element));
}

// So that adding them cannot throw.
template <typename T>
void make_room(std::vector<T>& items, size_t more) {
  if (items.size() + more > items.capacity()) items.reserve(2 * (items.size() + more));
}

}  // namespace

// Lists the pledges that the launch would add. What it reserves before it fails is merely unused.
bool LaunchLog::reserve(const LoggedLaunch& launch, std::vector<Pledge>& pledges) try {
  size_t plain_bytes = 0;
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    Mirror* const mirror = launch.operands[i].mirror;
    if (mirror == nullptr) {
      plain_bytes += stand_in_bytes(launch.binding.buffers[i]);
      continue;
    }
    if (!stand_ins_.contains(mirror)) {
      Mapping stand_in = map_zeroes(stand_in_bytes(mirror->pages.all().size()));
      if (stand_in == nullptr) return false;
      stand_ins_.emplace(mirror, std::move(stand_in));
      mirror->is_logged = true;
      ++mappings_;
    }
    const size_t first = pledges.size();
    size_t bytes = 0;
    mirror->for_each_chunk(Reach(launch.binding.buffers[i]), [&](size_t chunk, Extent /*read*/, Extent /*written*/) {
      if (mirror->chunks[chunk].pledge >= 0) return;
      pledges.push_back({mirror, chunk, launches_.size(), nullptr});
      bytes += mirror->pages.bytes_of(chunk).size();
    });
    if (bytes == 0) continue;
    std::byte* next = copies_.emplace_back(map_zeroes(bytes)).get();
    if (next == nullptr) return false;
    ++mappings_;
    for (Pledge& pledge : std::span(pledges).subspan(first)) {
      pledge.copy = std::exchange(next, next + mirror->pages.bytes_of(pledge.chunk).size());
    }
  }
  if (plain_bytes > plain_stand_ins_.get_deleter().bytes) {
    Mapping larger = map_zeroes(plain_bytes);
    if (larger == nullptr) return false;
    plain_stand_ins_ = std::move(larger);
  }
  make_room(pledges_, pledges.size());
  make_room(launches_, 1);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

bool LaunchLog::add(LoggedLaunch& launch) {
  std::vector<Pledge> pledges;
  if (!reserve(launch, pledges)) return false;
  for (const Pledge& pledge : pledges) {
    pledge.mirror->chunks[pledge.chunk].pledge = static_cast<int32_t>(pledges_.size());
    pledges_.push_back(pledge);
    bytes_ += sizeof(Pledge);
  }
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    const Mirror* const mirror = launch.operands[i].mirror;
    bytes_ += launch.operands[i].input.size();
    if (mirror == nullptr) continue;
    mirror->for_each_chunk(Reach(launch.binding.buffers[i]), [&](size_t chunk, Extent read, Extent /*written*/) {
      pledges_[mirror->chunks[chunk].pledge].is_read |= !read.empty();
    });
  }
  operations_ += launch.operations * (launch.on_cores != nullptr ? 1 : kWeightWithoutCores);
  launches_.push_back(std::move(launch));
  return true;
}

// A chunk that was only written matters to nothing but itself, and that is about to be current.
void LaunchLog::release(Mirror& mirror, size_t chunk, bool is_replaced) {
  const int32_t index = mirror.chunks[chunk].pledge;
  if (index < 0 || !pledges_[index].is_read || std::exchange(pledges_[index].is_copied, true)) return;
  mirror.pages.save(chunk, pledges_[index].copy, is_replaced);
  bytes_ += mirror.pages.bytes_of(chunk).size();
  ++mappings_;
}

void LaunchLog::dispose_of(std::unique_ptr<Mirror> dead) {
  std::ranges::for_each(dead->chunks, [](Mirror::Chunk& chunk) { chunk.dirty = {}; });
  if (!dead->is_logged) return dead->array.unmap();
  bytes_ += dead->pages.all().size();
  mappings_ += dead->mappings + kMappingsBesideChunks;
  retry_on_bad_alloc([&] { dead_.push_back(std::move(dead)); });
}

bool LaunchLog::is_full() const {
  return launches_.size() >= kMostLaunches || bytes_ >= kMostBytes || mappings_ >= kMostMappings ||
         operations_ >= kMostOperations;
}

void LaunchLog::run_again(const LoggedLaunch& launch) {
  analyzer::Binding binding = launch.binding;
  std::byte* next_plain = plain_stand_ins_.get();
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    analyzer::Buffer& buffer = binding.buffers[i];
    const auto& [mirror, input] = launch.operands[i];
    std::byte* const elements = elements_of(mirror != nullptr ? stand_ins_.at(mirror).get() : next_plain);
    if (mirror == nullptr) {
      std::ranges::copy(input, elements + buffer.read.begin * classfile::size_of(buffer.element));
      next_plain += stand_in_bytes(buffer);
    }
    std::byte* const header = elements - sizeof(vm::Array);
    std::fill(header, elements, std::byte{});
    buffer.reference = reinterpret_cast<uintptr_t>(header);
  }
  if (launch.on_cores == nullptr || !launch.on_cores->run_whole(binding)) evaluate_plan(*launch.plan, binding);
}

void LaunchLog::replay() {
  auto pledge = pledges_.begin();
  for (size_t i = 0; i < launches_.size(); ++i) {
    for (; pledge != pledges_.end() && pledge->launch == i; ++pledge) {
      const GuardedPages& pages = pledge->mirror->pages;
      const Extent bytes = pages.bytes_of(pledge->chunk);
      std::copy_n(pledge->is_copied ? pledge->copy : pages.find(bytes.begin), bytes.size(),
                  elements_of(stand_ins_.at(pledge->mirror).get()) + bytes.begin);
    }
    run_again(launches_[i]);
  }
  for (const auto& [mirror, stand_in] : stand_ins_) {
    for (Mirror::Chunk& chunk : mirror->chunks) {
      const Extent dirty = std::exchange(chunk.dirty, {});
      if (dirty.empty()) continue;
      std::copy_n(elements_of(stand_in.get()) + dirty.begin, dirty.size(), mirror->pages.find(dirty.begin));
    }
  }
}

void LaunchLog::clear() {
  for (const Pledge& pledge : pledges_) pledge.mirror->chunks[pledge.chunk].pledge = -1;
  for (const auto& [mirror, stand_in] : stand_ins_) mirror->is_logged = false;
  for (const std::unique_ptr<Mirror>& dead : dead_) dead->array.unmap();
  *this = {};
}

}  // namespace craton::offload
