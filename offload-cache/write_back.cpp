#include "offload-cache/write_back.hpp"

#include <algorithm>

#include "vm/runtime/object.hpp"

namespace craton::offload {
namespace {

// `first` counts from the start of both `to` and `from`.
template <typename T>
void copy_runs(T* to, const T* from, int64_t first, int64_t run, std::span<const analyzer::Pattern::Axis> axes) {
  if (axes.empty()) {
    std::copy_n(from + first, run, to + first);
    return;
  }
  const auto [stride, count] = axes.back();
  for (int64_t at = first; at < first + count * stride; at += stride) {
    if (run == 1 && axes.size() == 1) {
      to[at] = from[at];
    } else {
      copy_runs(to, from, at, run, axes.first(axes.size() - 1));
    }
  }
}

template <typename T>
void write_back_as(const analyzer::Buffer& buffer, const std::byte* values, const std::byte* mask) {
  const auto [begin, end] = buffer.written;
  T* const to = reinterpret_cast<T*>(java_elements(buffer)) + begin;
  const T* const from = reinterpret_cast<const T*>(values);
  for (const analyzer::Pattern& pattern : buffer.patterns) {
    copy_runs(to, from, pattern.first - begin, pattern.run, pattern.axes);
  }
  if (!buffer.masked) return;
  for (int64_t at = 0; at < end - begin; ++at) {
    if (mask[at] != std::byte{0}) to[at] = from[at];
  }
}

}  // namespace

std::byte* java_elements(const analyzer::Buffer& buffer) {
  return reinterpret_cast<vm::Array*>(buffer.reference)->data<std::byte>();
}

analyzer::Extent touched(const analyzer::Buffer& buffer) {
  if (buffer.read.empty()) return buffer.written;
  if (buffer.written.empty()) return buffer.read;
  return {std::min(buffer.read.begin, buffer.written.begin), std::max(buffer.read.end, buffer.written.end)};
}

void write_back(const analyzer::Buffer& buffer, const std::byte* values, const std::byte* mask) {
  if (buffer.written.empty()) return;
  switch (classfile::size_of(buffer.element)) {
    case 1: return write_back_as<uint8_t>(buffer, values, mask);
    case 2: return write_back_as<uint16_t>(buffer, values, mask);
    case 4: return write_back_as<uint32_t>(buffer, values, mask);
    default: return write_back_as<uint64_t>(buffer, values, mask);
  }
}

}  // namespace craton::offload
