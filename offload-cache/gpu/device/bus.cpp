#include "offload-cache/gpu/device/bus.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "offload-cache/kernels/populate.hpp"
#include "vm/runtime/alignment.hpp"

namespace craton::offload {
namespace {

// A copy of the largest reaches the bus's full rate, and still fits the last cache.
constexpr size_t kLargestSlot = size_t{4} << 20;
constexpr size_t kAlignment = 64;
constexpr size_t kBytesPerTask = size_t{256} << 10;

}  // namespace

void copy_bytes(ThreadPool& pool, std::byte* to, const std::byte* from, size_t bytes) {
  const auto tasks = static_cast<int64_t>(bytes / kBytesPerTask);
  if (tasks <= 1) return void(std::copy_n(from, bytes, to));
  pool.run(tasks, [&](int64_t task) {
    const size_t begin = task * kBytesPerTask;
    std::memcpy(to + begin, from + begin, task == tasks - 1 ? bytes - begin : kBytesPerTask);
  });
}

cuda::Result<Bus> Bus::create(cuda::Device& device, ThreadPool& pool, size_t smallest_slot) {
  cuda::Stream stream = CRATON_TRY_VALUE(cuda::Stream::create(device));
  cuda::Event mark = CRATON_TRY_VALUE(cuda::Event::create(device, cuda::Event::Timing::Off));
  cuda::Event first = CRATON_TRY_VALUE(cuda::Event::create(device, cuda::Event::Timing::Off));
  cuda::Event second = CRATON_TRY_VALUE(cuda::Event::create(device, cuda::Event::Timing::Off));
  return Bus(device, pool, std::move(stream), std::move(mark), {{{std::move(first)}, {std::move(second)}}},
             smallest_slot);
}

cuda::Result<void> Bus::close_slot() {
  Slot& slot = slots_[current_];
  if (used_ == 0 || slot.is_queued) return {};
  CRATON_TRY(stream_.record(slot.done));
  slot.is_queued = true;
  return {};
}

cuda::Result<void> Bus::open_other_slot(size_t bytes) {
  CRATON_TRY(close_slot());
  Slot& other = slots_[1 - current_];
  if (other.is_queued) CRATON_TRY(other.done.synchronize());
  if (other.memory.size() < bytes) {
    other.memory =
        CRATON_TRY_VALUE(cuda::PinnedBuffer::allocate(*device_, std::max(std::bit_ceil(bytes), smallest_slot_)));
  }
  other.is_queued = false;
  current_ = 1 - current_;
  used_ = 0;
  return {};
}

cuda::Result<std::byte*> Bus::reserve(size_t bytes) {
  if (slots_[current_].is_queued || used_ + bytes > slots_[current_].memory.size()) CRATON_TRY(open_other_slot(bytes));
  return slots_[current_].memory.data() + std::exchange(used_, used_ + vm::align_up(bytes, kAlignment));
}

cuda::Result<void> Bus::upload(cuda::DevicePtr to, const std::byte* from, size_t bytes) {
  for (size_t done = 0; done < bytes; done += kLargestSlot) {
    const size_t size = std::min(bytes - done, kLargestSlot);
    std::byte* const pinned = CRATON_TRY_VALUE(reserve(size));
    copy_bytes(*pool_, pinned, from + done, size);
    CRATON_TRY(stream_.upload(to + done, pinned, size));
  }
  return {};
}

cuda::Result<void> Bus::upload_rows(cuda::DevicePtr to, const std::byte* from, size_t pitch, size_t row_bytes,
                                    size_t rows) {
  if (row_bytes == 0) return {};
  const size_t rows_per_slot = pitch > INT32_MAX ? 0 : kLargestSlot / row_bytes;
  for (size_t row = 0; rows_per_slot == 0 && row < rows; ++row) {
    CRATON_TRY(upload(to + row * pitch, from + row * pitch, row_bytes));
  }
  for (size_t first = 0; rows_per_slot != 0 && first < rows; first += rows_per_slot) {
    const size_t count = std::min(rows - first, rows_per_slot);
    std::byte* const pinned = CRATON_TRY_VALUE(reserve(count * row_bytes));
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(pinned + row * row_bytes, from + (first + row) * pitch, row_bytes);
    }
    CRATON_TRY(stream_.upload_rows(to + first * pitch, pitch, pinned, row_bytes, count));
  }
  return {};
}

cuda::Result<void> Bus::download(std::span<const Piece> pieces) {
  std::vector<std::span<std::byte>> targets;
  targets.reserve(pieces.size());
  for (const Piece& piece : pieces) targets.emplace_back(piece.host, piece.bytes);
  populate(*pool_, targets);
  std::span<std::byte> arriving;
  const auto unload = [&](Slot& slot) -> cuda::Result<void> {
    if (arriving.empty()) return {};
    CRATON_TRY(slot.done.synchronize());
    copy_bytes(*pool_, arriving.data(), slot.memory.data(), arriving.size());
    return {};
  };
  for (const Piece& piece : pieces) {
    for (size_t done = 0; done < piece.bytes; done += kLargestSlot) {
      const size_t size = std::min(piece.bytes - done, kLargestSlot);
      CRATON_TRY(open_other_slot(size));
      used_ = size;
      CRATON_TRY(stream_.download(slots_[current_].memory.data(), piece.device + done, size));
      CRATON_TRY(close_slot());
      CRATON_TRY(unload(slots_[1 - current_]));
      arriving = {piece.host + done, size};
    }
  }
  return unload(slots_[current_]);
}

cuda::Result<void> Bus::follow(Bus& leader) {
  CRATON_TRY(leader.stream_.record(leader.mark_));
  return stream_.wait_for(leader.mark_);
}

}  // namespace craton::offload
