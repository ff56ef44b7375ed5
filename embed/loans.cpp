// A loan is a memory segment in a shared scope of its own. The JDK passes that scope on to every view, and tests it at
// every access, so closing it ends them all.

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "classfile/descriptor.hpp"
#include "embed/host_call.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/loader/loader.hpp"

namespace cratonvm {
namespace {

namespace vm = craton::vm;

Class jdk_class(std::string_view name) {
  return Class(craton::embed::enter([&](vm::Thread& thread) {
    return detail::Access::handle_of(vm::load_class(thread, vm::Loader::boot(), name).mirror);
  }));
}

}  // namespace

Loan::Loan(std::span<const std::byte> bytes, char element, bool is_read_only) : element_(element) {
  const auto address = reinterpret_cast<int64_t>(bytes.data());
  const int64_t size = std::ssize(bytes);
  constexpr std::string_view kSegment = "jdk/internal/foreign/NativeMemorySegmentImpl";
  if (vm::jdk::since(21)) {
    scope_ = jdk_class("jdk/internal/foreign/MemorySessionImpl").call_static<Object>("createShared");
    segment_ = jdk_class(kSegment).create(address, size, is_read_only, scope_);
    return;
  }
  // There the scopes that buffers heed are in a module which is not resolved at the start.
  jdk_class("jdk/internal/module/Modules").call_static("loadModule", "jdk.incubator.foreign");
  scope_ = jdk_class("jdk/internal/foreign/ResourceScopeImpl").call_static<Object>("createShared", nullptr);
  const auto first = jdk_class("jdk/incubator/foreign/MemoryAddress").call_static<Object>("ofLong", address);
  segment_ = jdk_class(kSegment).call_static<Object>("makeNativeSegmentUnchecked", first, size, nullptr, scope_);
  if (is_read_only) segment_ = segment_.call<Object>("asReadOnly");
}

Object Loan::buffer() const {
  if (!scope_) throw Error("the loan has ended");
  const auto order = jdk_class("java/nio/ByteOrder").call_static<Object>("nativeOrder");
  auto bytes = segment_.call<Object>("asByteBuffer").call<Object>("order", order);
  if (element_ == 'B') return bytes;
  const std::string_view type = craton::classfile::keyword(static_cast<vm::Type>(element_));
  return bytes.call<Object>(fmt::format("as{:c}{}Buffer", std::toupper(type[0]), type.substr(1)));
}

Object Loan::segment() const {
  if (!scope_) throw Error("the loan has ended");
  if (!vm::jdk::since(21)) throw Error("a memory segment needs JDK 21 or later");
  return segment_;
}

// A scope refuses to close while a channel or a native function is using its memory.
void Loan::end() noexcept {
  while (scope_ && craton::embed::is_running()) {
    try {
      if (scope_.call<bool>("isAlive")) scope_.call("close");
      break;
    } catch (const std::exception&) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
  segment_ = scope_ = {};
}

}  // namespace cratonvm
