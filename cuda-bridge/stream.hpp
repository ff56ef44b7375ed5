#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include "cuda-bridge/device.hpp"
#include "cuda-bridge/module.hpp"

namespace craton::cuda {

struct Dim3 {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  unsigned dynamic_shared_bytes = 0;
};

// One kernel argument, in the low bytes. The driver reads as many of them as the kernel's parameter has.
using Argument = uint64_t;

template <typename T>
  requires std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)
Argument argument(T value) {
  Argument cell = 0;
  std::memcpy(&cell, &value, sizeof value);
  return cell;
}

// A point in a stream's work, with the time at which the device reached it.
class Event {
 public:
  // Without a time it is cheaper to record and to wait for.
  enum class Timing : bool { Off, On };

  static Result<Event> create(Device& device, Timing timing = Timing::On);

  // Waits until the device has reached it.
  Result<void> synchronize() const;
  // Both events must have been reached.
  Result<float> milliseconds_since(const Event& start) const;

 private:
  friend class Stream;
  Event(Device& device, RawEvent* raw) : event_(device, raw) {}

  Owned<RawEvent*, &Api::cuEventDestroy> event_;
};

// A queue of work that the device does in order, with no order against any other stream.
//
// Every operation may return before it is done: leave the host memory of a copy alone until synchronize() returns.
// An operation on nothing (no bytes, an empty grid) succeeds. A kernel's failure shows at a later call.
class Stream {
 public:
  static Result<Stream> create(Device& device);

  Result<void> upload(DevicePtr to, const void* from, size_t bytes);
  // The rows lie end to end on the host, and `pitch` bytes apart on the device.
  Result<void> upload_rows(DevicePtr to, size_t pitch, const void* from, size_t row_bytes, size_t rows);
  Result<void> download(void* to, DevicePtr from, size_t bytes);
  Result<void> copy(DevicePtr to, DevicePtr from, size_t bytes);
  Result<void> fill_bytes(DevicePtr to, uint8_t value, size_t count);
  Result<void> fill_words(DevicePtr to, uint32_t value, size_t count);  // `to` is 4-byte aligned.

  // The arguments are copied before it returns. Nothing checks their number.
  Result<void> launch(const Function& function, const LaunchShape& shape, std::span<const Argument> arguments);
  // The same with the arguments laid out as the kernel has them. The driver reads no further than they go.
  Result<void> launch_packed(const Function& function, const LaunchShape& shape, std::span<const std::byte> arguments);

  Result<void> record(Event& event);
  Result<void> wait_for(const Event& event);

  // On return, with or without an error, the stream is idle or the device is lost. Either way its buffers may go.
  Result<void> synchronize();

 private:
  Stream(Device& device, RawStream* raw) : stream_(device, raw) {}

  template <typename Entry, typename... Args>
  Result<void> enqueue(size_t count, Entry function, Args... args);

  Owned<RawStream*, &Api::cuStreamDestroy> stream_;
};

}  // namespace craton::cuda
