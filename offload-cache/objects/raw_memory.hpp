#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "analyzer/bind/heap_plan.hpp"
#include "vm/runtime/object.hpp"

// What the JDK's buffers, segments and layouts keep in their fields. All of it is for Java code.
namespace craton::offload {

// The memory of a segment; or of a direct buffer, a ByteBuffer or a view of one, up to its capacity.
struct RawMemory {
  std::span<std::byte> bytes;
  // If it maps a file, that may be cut short, which only a Java thread can turn into an error, or be mapped twice.
  analyzer::RangeKind kind;
  vm::Object* array;  // That holds the bytes, or null.
  vm::Object* owner;  // They last no longer than it does.
  vm::Object* scope;  // If there is one, they last only until it is closed.
  bool is_read_only;

  // The strictest alignment that Java grants to the first byte.
  int64_t alignment() const;
};

// Both give nothing for any other object.
std::optional<RawMemory> raw_memory_of(vm::Object* object);
std::optional<analyzer::ValueLayout> value_layout_of(vm::Object* object);

// Whether the scope allows accesses from that Thread, or from every one if it is null.
bool is_open_to(vm::Object* scope, const vm::Object* thread);

}  // namespace craton::offload
