#pragma once

#include <cratonvm/cratonvm.hpp>

#include <optional>
#include <type_traits>
#include <utility>

#include "support/floating_point.hpp"
#include "vm/heap/heap.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

// How the C++ API enters the VM, and holds its objects.
namespace cratonvm::detail {

struct Root : craton::vm::GlobalRoot {
  using GlobalRoot::GlobalRoot;

  Root* next_dropped = nullptr;
};

struct Access {
  static craton::vm::Object* object_of(const Object& handle) { return handle ? handle.root_->get() : nullptr; }
  // These two only as Java code.
  [[gnu::visibility("hidden")]] static Object handle_of(craton::vm::Object* object);
  [[gnu::visibility("hidden")]] static JavaException describe(craton::vm::Thread& thread,
                                                              craton::vm::Object* throwable);
};

}  // namespace cratonvm::detail

namespace craton::embed {

using cratonvm::detail::Access;

// Calls are accepted between these two. The first is told of the thread that started the VM.
void open_to_host(vm::Thread& main);
void close_to_host();
bool is_running();

// The calling thread, attached first if need be. Throws cratonvm::Error if the VM has ended.
vm::Thread& host_thread();

// Makes System.exit and Runtime.halt call refuse_exit. Before any Java code has called either.
void trap_exits(std::function<void(int status)> on_exit);
// Unwinds the thread's Java frames with a ThreadDeath. The innermost HostCall then throws an ExitRequest, even if Java
// has caught that.
[[noreturn]] void refuse_exit(vm::Thread& thread, int status);

// One call from the host into the VM.
class HostCall {
 public:
  HostCall();
  HostCall(const HostCall&) = delete;
  HostCall& operator=(const HostCall&) = delete;
  ~HostCall();

  // Runs `body(Thread&)` as Java code. Whatever the VM throws leaves as the API's own exception.
  template <typename Body>
  auto run(Body&& body) {
    try {
      if constexpr (std::is_void_v<decltype(body(thread_))>) {
        body(thread_);
        throw_if_exiting();
      } else {
        auto result = body(thread_);
        throw_if_exiting();
        return result;
      }
    } catch (const vm::JavaThrow&) {
      vm::Object* throwable = vm::take_exception(thread_);
      throw_if_exiting();
      throw Access::describe(thread_, throwable);
    } catch (const vm::FatalError& error) {
      throw cratonvm::Error(error.what());
    }
  }

 private:
  static void throw_if_exiting();

  JavaFloatingPointScope floating_point_;
  vm::Thread& thread_;
  vm::JavaRegion region_;
  std::optional<int> outer_exit_;
};

template <typename Body>
auto enter(Body&& body) {
  return HostCall().run(body);
}

}  // namespace craton::embed
