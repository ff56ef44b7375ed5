#include "offload-cache/gpu/resident/launch_log.hpp"

#include <algorithm>
#include <cstring>
#include <deque>

#include "offload-cache/cores/cores_plan.hpp"
#include "offload-cache/gpu/device/retry.hpp"
#include "offload-cache/gpu/resident/evaluator.hpp"
#include "offload-cache/kernels/grace_period.hpp"
#include "offload-cache/kernels/write_back.hpp"
#include "support/assert.hpp"
#include "vm/heap/pages.hpp"
#include "vm/runtime/alignment.hpp"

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

// For a buffer that is not resident, or is a transposed copy.
size_t replica_bytes(const analyzer::Buffer& buffer, const LoggedLaunch::Operand& operand) {
  const std::optional<Matrix>& matrix = operand.view.transposed;
  const int64_t plain = operand.resident == nullptr ? touched(buffer).end * classfile::size_of(buffer.element) : 0;
  return vm::align_up(matrix ? matrix->transposed_bytes() : plain, vm::kPageSize);
}

// So that adding them cannot throw.
template <typename T>
void make_room(std::vector<T>& items, size_t more) {
  if (items.size() + more > items.capacity()) items.reserve(2 * (items.size() + more));
}

}  // namespace

// Lists the before-images that the launch would add. What it reserves before it fails is merely unused.
bool LaunchLog::reserve(const LoggedLaunch& launch, std::vector<BeforeImage>& images) try {
  size_t plain_bytes = 0;
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    ResidentArray* const resident = launch.operands[i].resident;
    plain_bytes += replica_bytes(launch.binding.buffers[i], launch.operands[i]);
    if (resident == nullptr) continue;
    if (!replicas_.contains(resident)) {
      Mapping replica = map_zeroes(resident->pages.all().size());
      if (replica == nullptr) return false;
      replicas_.emplace(resident, Replica{std::move(replica), resident->order});
      resident->is_logged = true;
      ++mappings_;
    }
    const size_t first = images.size();
    size_t bytes = 0;
    resident->for_each_chunk(Reach(launch.binding.buffers[i]), [&](size_t chunk, Extent /*read*/, Extent /*written*/) {
      if (resident->chunks[chunk].before_image >= 0) return;
      images.push_back({resident, chunk, launches_.size(), nullptr});
      bytes += resident->pages.bytes_of(chunk).size();
    });
    if (bytes == 0) continue;
    std::byte* next = copies_.emplace_back(map_zeroes(bytes)).get();
    if (next == nullptr) return false;
    ++mappings_;
    for (BeforeImage& image : std::span(images).subspan(first)) {
      image.copy = std::exchange(next, next + resident->pages.bytes_of(image.chunk).size());
    }
  }
  if (plain_bytes > plain_replicas_.get_deleter().bytes) {
    Mapping larger = map_zeroes(plain_bytes);
    if (larger == nullptr) return false;
    plain_replicas_ = std::move(larger);
  }
  make_room(images_, images.size());
  make_room(launches_, 1);
  return true;
} catch (const std::bad_alloc&) {
  return false;
}

bool LaunchLog::add(LoggedLaunch& launch) {
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    LoggedLaunch::Operand& operand = launch.operands[i];
    if (operand.resident != nullptr) operand.view = operand.resident->view_of(launch.binding.buffers[i]);
  }
  std::vector<BeforeImage> images;
  if (!reserve(launch, images)) return false;
  for (const BeforeImage& image : images) {
    image.resident->chunks[image.chunk].before_image = static_cast<int32_t>(images_.size());
    images_.push_back(image);
    bytes_ += sizeof(BeforeImage);
  }
  for (size_t i = 0; i < launch.operands.size(); ++i) {
    const ResidentArray* const resident = launch.operands[i].resident;
    bytes_ += launch.operands[i].input.size();
    if (resident == nullptr) continue;
    resident->for_each_chunk(Reach(launch.binding.buffers[i]), [&](size_t chunk, Extent read, Extent /*written*/) {
      images_[resident->chunks[chunk].before_image].is_read |= !read.empty();
    });
  }
  operations_ += launch.operations * (launch.on_cores != nullptr ? 1 : kWeightWithoutCores);
  if (launches_.empty()) hold_on_plans_ = logged_launches.hold();
  launches_.push_back(std::move(launch));
  return true;
}

// A chunk that launches only wrote needs no copy: no other result depends on it, and its own is about to be fetched.
void LaunchLog::release(ResidentArray& resident, size_t chunk, bool is_replaced) {
  const int32_t index = resident.chunks[chunk].before_image;
  if (index < 0 || !images_[index].is_read || std::exchange(images_[index].is_copied, true)) return;
  resident.pages.save(chunk, images_[index].copy, is_replaced);
  bytes_ += resident.pages.bytes_of(chunk).size();
  ++mappings_;
}

void LaunchLog::reserve_edits(size_t count) { make_room(edits_, count); }

void LaunchLog::add_store(ResidentArray& resident, int64_t offset_on_device, uint8_t bytes, uint64_t bits) {
  add_edit(resident, Store{offset_on_device, bytes, bits});
}

void LaunchLog::add_exchange(ResidentArray& resident, int64_t a, int64_t b) { add_edit(resident, Exchange{a, b}); }

void LaunchLog::add_edit(ResidentArray& resident, std::variant<Store, Exchange> change) {
  if (!resident.is_logged) return;
  edits_.push_back({&resident, launches_.size(), change});
  bytes_ += sizeof(Edit);
}

void LaunchLog::dispose_of(std::unique_ptr<ResidentArray> dead) {
  std::ranges::for_each(dead->chunks, [](ResidentArray::Chunk& chunk) { chunk.dirty = {}; });
  if (!dead->is_logged) return dead->array.unmap();
  bytes_ += dead->pages.all().size();
  mappings_ += dead->mappings + kMappingsBesideChunks;
  retry_on_bad_alloc([&] { dead_.push_back(std::move(dead)); });
}

bool LaunchLog::is_full() const {
  return launches_.size() >= kMostLaunches || bytes_ >= kMostBytes || mappings_ >= kMostMappings ||
         operations_ >= kMostOperations || (!is_empty() && hold_on_plans_ != logged_launches.hold());
}

void LaunchLog::run_again(const LoggedLaunch& launch) {
  analyzer::Binding binding = launch.binding;
  std::deque<MemoryRange> ranges;
  std::byte* next_plain = plain_replicas_.get();
  for (size_t i = 0; i < binding.buffers.size(); ++i) {
    analyzer::Buffer& buffer = binding.buffers[i];
    const auto& [resident, input, view] = launch.operands[i];
    std::byte* const own = std::exchange(next_plain, next_plain + replica_bytes(buffer, launch.operands[i]));
    std::byte* elements = resident != nullptr ? replicas_.at(resident).memory.get() + view.offset : own;
    if (view.transposed) transpose_on_host(*view.transposed, std::exchange(elements, own), own);
    if (!input.empty()) std::ranges::copy(input, elements + buffer.read.begin * classfile::size_of(buffer.element));
    buffer.reference = reinterpret_cast<uintptr_t>(&ranges.emplace_back(elements, buffer.length));
  }
  if (launch.on_cores == nullptr || !launch.on_cores->run_whole(binding)) evaluate_plan(*launch.plan, binding);
}

void LaunchLog::make_again(const Edit& edit) {
  Replica& replica = replicas_.at(edit.resident);
  if (const Store* const store = std::get_if<Store>(&edit.change)) {
    std::memcpy(replica.memory.get() + store->offset, &store->bits, store->bytes);
    return;
  }
  const auto [a, b] = std::get<Exchange>(edit.change);
  const auto start_of = [&](int64_t place) { return replica.memory.get() + replica.order.layout().header_at(place); };
  std::swap_ranges(start_of(a), start_of(a + 1), start_of(b));
  replica.order.exchange(a, b);
}

void LaunchLog::restore(const BeforeImage& image) {
  const Replica& replica = replicas_.at(image.resident);
  const Extent bytes = image.resident->pages.bytes_of(image.chunk);
  const std::byte* const from = image.is_copied ? image.copy : image.resident->pages.find(bytes.begin);
  replica.order.for_each_run(bytes, [&](Extent run) {
    std::copy_n(from + (run.begin - bytes.begin), run.size(),
                replica.memory.get() + replica.order.on_device(run.begin));
  });
}

void LaunchLog::replay() {
  CRATON_ASSERT(!is_empty(), "every result that only the device has comes from a logged launch");
  for (auto& [resident, replica] : replicas_) replica.order = RowOrder(replica.first_order);
  auto edit = edits_.begin();
  auto image = images_.begin();
  for (size_t i = 0; i <= launches_.size(); ++i) {
    for (; edit != edits_.end() && edit->launch == i; ++edit) make_again(*edit);
    for (; image != images_.end() && image->launch == i; ++image) restore(*image);
    if (i < launches_.size()) run_again(launches_[i]);
  }
  for (const auto& [resident, replica] : replicas_) {
    for (ResidentArray::Chunk& chunk : resident->chunks) {
      replica.order.for_each_run(std::exchange(chunk.dirty, {}), [&](Extent run) {
        std::copy_n(replica.memory.get() + replica.order.on_device(run.begin), run.size(),
                    resident->pages.find(run.begin));
      });
    }
  }
}

void LaunchLog::clear() {
  for (const BeforeImage& image : images_) image.resident->chunks[image.chunk].before_image = -1;
  for (const auto& [resident, replica] : replicas_) resident->is_logged = false;
  for (const std::unique_ptr<ResidentArray>& dead : dead_) dead->array.unmap();
  *this = {};
}

}  // namespace craton::offload
