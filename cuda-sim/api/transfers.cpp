// Copies and fills. A call that has no stream uses the NULL stream, and waits only where a real driver promises to.

#include <cstring>

#include "cuda-sim/api/call.hpp"

namespace craton::sim {
namespace {

using enum Footprint::Kind;

// Device memory that a transfer names. It is checked at the call, and again when the work runs.
class DeviceOperand {
 public:
  DeviceOperand(Driver& driver, CUdeviceptr address, size_t bytes)
      : range(Range::of(address, bytes)), memory_(&driver.memory), context_(&driver.context()) {
    allocation();
  }

  Allocation& allocation() const { return memory_->require(context_, range, CUDA_ERROR_INVALID_VALUE); }

  Range range;

 private:
  const GlobalMemory* memory_;
  const Context* context_;
};

// Host memory that a transfer names.
class HostOperand {
 public:
  HostOperand(Driver& driver, const void* address, size_t bytes, Footprint::Kind kind)
      : range(Range::of(address, bytes)), kind_(kind) {
    if (address == nullptr || range.begin >> kWindowShift != 0) {
      violate(CUDA_ERROR_INVALID_VALUE, "{} is not a host address", address);
    }
    const PinnedMemory::Entry* entry = driver.pinned.find(range);
    if (entry == nullptr) return;
    PinnedMemory::require_same_pages(*entry);
    if (kind == Write && entry->is_read_only) violate(CUDA_ERROR_INVALID_VALUE, "the host memory is read-only");
    pinned_ = *entry;
  }

  bool is_pinned() const { return pinned_.has_value(); }
  bool is_mapped() const { return pinned_ && pinned_->device_address != 0; }

  void read(std::span<uint8_t> to) const {
    if (pinned_) return PinnedMemory::read(range.begin, to);
    std::memcpy(to.data(), reinterpret_cast<const void*>(range.begin), to.size());
  }

  void write(std::span<const uint8_t> from) const {
    if (pinned_) return PinnedMemory::write(range.begin, from);
    std::memcpy(reinterpret_cast<void*>(range.begin), from.data(), from.size());
  }

  // Pageable memory is left out: host threads may share it, and ordering them is not the driver's business.
  Footprints footprints(Footprint on_device) const {
    return pinned_ ? Footprints{on_device, {range, kind_}} : Footprints{on_device};
  }

  Range range;

 private:
  Footprint::Kind kind_;
  std::optional<PinnedMemory::Entry> pinned_;
};

// `stream` is empty for the call that has none.
CUresult upload(const char* function, CUdeviceptr to, const void* from, size_t bytes, std::optional<CUstream> stream) {
  return call(function, Needs::Context, [&](Driver& driver) {
    Stream& queue = driver.stream(stream.value_or(nullptr));
    if (bytes == 0) return;
    DeviceOperand target(driver, to, bytes);
    HostOperand source(driver, from, bytes, Read);
    // The plain call returns once a pageable source is staged, with the device still waiting for the data.
    std::vector<uint8_t> staged(stream || source.is_pinned() ? 0 : bytes);
    if (!staged.empty()) source.read(staged);
    auto copy = [target, source, staged = std::move(staged)] {
      std::span<uint8_t> device_bytes = target.allocation().define(target.range);
      staged.empty() ? source.read(device_bytes) : void(std::ranges::copy(staged, device_bytes.begin()));
      return source.footprints({target.range, Write});
    };
    driver.statistics.bytes_to_device += bytes;
    driver.submit(queue, {function, {target.range, source.range}, std::move(copy)});
    if (!stream && source.is_pinned()) driver.scheduler.wait(queue.clock);
  });
}

// Until the copy is waited for, its pinned destination holds garbage, unless earlier work may have yet to read it.
void spoil(Driver& driver, const HostOperand& target) {
  if (!target.is_pinned() || target.is_mapped() || driver.scheduler.may_read_later(target.range)) return;
  std::vector<uint8_t> garbage(target.range.size());
  driver.random.fill(garbage);
  target.write(garbage);
}

// `position` is the number of bytes that were downloaded before these.
void deliver(const Driver& driver, const HostOperand& target, std::span<const uint8_t> bytes, uint64_t position) {
  const std::optional<uint64_t> corrupt = driver.settings.corrupt_byte;
  if (!corrupt || *corrupt - position >= bytes.size()) return target.write(bytes);
  std::vector<uint8_t> damaged(bytes.begin(), bytes.end());
  damaged[*corrupt - position] ^= 1;
  target.write(damaged);
}

CUresult download(const char* function, void* to, CUdeviceptr from, size_t bytes, std::optional<CUstream> stream) {
  return call(function, Needs::Context, [&](Driver& driver) {
    Stream& queue = driver.stream(stream.value_or(nullptr));
    if (bytes == 0) return;
    DeviceOperand source(driver, from, bytes);
    HostOperand target(driver, to, bytes, Write);
    if (stream && !driver.settings.eager) spoil(driver, target);
    auto copy = [&driver, target, source, position = driver.statistics.bytes_to_host] {
      deliver(driver, target, source.allocation().expose(source.range, driver.random), position);
      return target.footprints({source.range, Read});
    };
    driver.statistics.bytes_to_host += bytes;
    driver.submit(queue, {function, {target.range, source.range}, copy});
    if (!stream) driver.scheduler.wait(queue.clock);
  });
}

CUresult copy_on_device(const char* function, CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return call(function, Needs::Context, [&](Driver& driver) {
    Stream& queue = driver.stream(stream);
    if (bytes == 0) return;
    DeviceOperand target(driver, to, bytes);
    DeviceOperand source(driver, from, bytes);
    if (target.range.overlaps(source.range)) violate(CUDA_ERROR_INVALID_VALUE, "the two ranges overlap");
    auto copy = [target, source] {
      target.allocation().copy_from(target.range.begin, source.allocation(), source.range);
      return Footprints{{target.range, Write}, {source.range, Read}};
    };
    driver.submit(queue, {function, {target.range, source.range}, copy});
  });
}

template <class T>
CUresult fill(const char* function, CUdeviceptr to, T value, size_t count, CUstream stream) {
  return call(function, Needs::Context, [&](Driver& driver) {
    Stream& queue = driver.stream(stream);
    if (count == 0) return;
    if (to % sizeof(T) != 0) violate(CUDA_ERROR_INVALID_VALUE, "{:#x} is not aligned to {} bytes", to, sizeof(T));
    DeviceOperand target(driver, to, std::min(count, SIZE_MAX / sizeof(T)) * sizeof(T));
    auto set = [target, value] {
      std::span<uint8_t> bytes = target.allocation().define(target.range);
      for (size_t at = 0; at < bytes.size(); at += sizeof(T)) std::memcpy(&bytes[at], &value, sizeof(T));
      return Footprints{{target.range, Write}};
    };
    driver.submit(queue, {function, {target.range}, set});
  });
}

}  // namespace

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return upload(__func__, to, from, bytes, std::nullopt);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return upload(__func__, to, from, bytes, stream);
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* copy, CUstream stream) {
  return call(__func__, Needs::Context, [&](Driver& driver) {
    Stream& queue = driver.stream(stream);
    const CUDA_MEMCPY2D rows = *copy;
    if (rows.from.memory_type != CU_MEMORYTYPE_HOST || rows.to.memory_type != CU_MEMORYTYPE_DEVICE) {
      violate(CUDA_ERROR_NOT_SUPPORTED, "a 2-D copy is simulated only from the host to the device");
    }
    if (rows.width_bytes == 0 || rows.height == 0) return;
    const auto offset_of = [](const CUDA_MEMCPY2D::Side& side) { return side.y * side.pitch + side.x_bytes; };
    const auto bytes_of = [&](const CUDA_MEMCPY2D::Side& side) {
      if (side.pitch < side.x_bytes + rows.width_bytes || side.pitch > INT32_MAX) {
        violate(CUDA_ERROR_INVALID_VALUE, "a pitch of {} does not suit rows of {} bytes", side.pitch, rows.width_bytes);
      }
      return (rows.height - 1) * side.pitch + rows.width_bytes;
    };
    DeviceOperand target(driver, rows.to.device + offset_of(rows.to), bytes_of(rows.to));
    HostOperand source(driver, static_cast<uint8_t*>(rows.from.host) + offset_of(rows.from), bytes_of(rows.from), Read);
    auto work = [rows, target, source] {
      std::vector<uint8_t> bytes(source.range.size());
      source.read(bytes);
      for (size_t row = 0; row < rows.height; ++row) {
        const Range place = Range::of(target.range.begin + row * rows.to.pitch, rows.width_bytes);
        std::copy_n(&bytes[row * rows.from.pitch], rows.width_bytes, target.allocation().define(place).begin());
      }
      return source.footprints({target.range, Write});
    };
    driver.statistics.bytes_to_device += rows.width_bytes * rows.height;
    driver.submit(queue, {"cuMemcpy2DAsync_v2", {target.range, source.range}, std::move(work)});
  });
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return download(__func__, to, from, bytes, std::nullopt);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return download(__func__, to, from, bytes, stream);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_on_device(__func__, to, from, bytes, nullptr);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_on_device(__func__, to, from, bytes, stream);
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t count) {
  return fill(__func__, to, value, count, nullptr);
}

CUresult cuMemsetD16_v2(CUdeviceptr to, unsigned short value, size_t count) {
  return fill(__func__, to, value, count, nullptr);
}

CUresult cuMemsetD32_v2(CUdeviceptr to, unsigned value, size_t count) {
  return fill(__func__, to, value, count, nullptr);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  return fill(__func__, to, value, count, stream);
}

}  // namespace craton::sim
