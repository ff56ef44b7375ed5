#include "vm/jdk/boot.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "support/machine.hpp"
#include "support/output.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/heap/pages.hpp"
#include "vm/invoke/member_names.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/intrinsics.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/natives.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/known.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constexpr std::string_view kSystem = "java/lang/System";
constexpr std::string_view kUnsafeConstants = "jdk/internal/misc/UnsafeConstants";
constinit const KnownMethod kInitPhase1{kSystem, "initPhase1"};
constinit const KnownMethod kInitPhase2{kSystem, "initPhase2"};
constinit const KnownMethod kInitPhase3{kSystem, "initPhase3"};
constinit const KnownMethod kSystemLoader{"java/lang/ClassLoader", "getSystemClassLoader"};
constinit const KnownMethod kShutdown{"java/lang/Shutdown", "shutdown"};
constinit const KnownField<int32_t> kAddressSize{kUnsafeConstants, "ADDRESS_SIZE0"};
constinit const KnownField<int32_t> kUnsafePageSize{kUnsafeConstants, "PAGE_SIZE"};
constinit const KnownField<bool> kUnalignedAccess{kUnsafeConstants, "UNALIGNED_ACCESS"};

constexpr size_t kSmallestHeap = size_t{4} << 20;

auto& current_options = *new Options;
std::atomic<bool> has_started = false;
std::chrono::steady_clock::time_point started_at;

// By HotSpot's rule, so that a container's flags mean the same here.
void size_heap(Options& options) {
  constexpr size_t kModestHeap = size_t{125} << 20;
  const RamShares& shares = options.ram_shares;
  const auto ram = static_cast<double>(shares.ram != 0 ? shares.ram : usable_memory());
  const auto share = [&](double percent) { return static_cast<size_t>(std::min(ram * percent / 100, 0x1p62)); };
  if (options.max_heap == 0) {
    const size_t if_small = share(shares.min_percent);
    const size_t wanted = if_small < kModestHeap ? if_small : std::max(share(shares.max_percent), kModestHeap);
    options.max_heap = std::max({wanted / kPageSize * kPageSize, options.initial_heap, kSmallestHeap});
  }
  if (options.initial_heap == 0) options.initial_heap = std::min(share(shares.initial_percent), options.max_heap);
}

Result<void> complete(Options& options) {
  size_heap(options);
  if (options.max_heap < kSmallestHeap)
    return Error{fmt::format("the heap must be at least {} MB", kSmallestHeap >> 20)};
  if (options.initial_heap > options.max_heap) return Error{"the initial heap size is larger than the maximum"};
  std::istringstream elements(options.boot_class_path_append);
  for (std::string element; std::getline(elements, element, ':');) CRATON_TRY(append_to_boot_class_path(element));
  return {};
}

void initialize_all(Thread& thread, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) KnownClass(name).initialized(thread);
}

// The class library's initialisers depend on one another in cycles, and only this order untangles them.
void initialize_core(Thread& thread) {
  bootstrap_classes(thread);
  initialize_all(thread, {"java/lang/String", kSystem, "java/lang/Class", "java/lang/ThreadGroup"});
  reserve_out_of_memory_error(thread);
  jdk::make_main_thread(thread);
  initialize_all(thread, {"java/lang/Module", kUnsafeConstants});
  kAddressSize.set(nullptr, sizeof(void*));
  kUnsafePageSize.set(nullptr, kPageSize);
  kUnalignedAccess.set(nullptr, true);
  initialize_all(thread, {"java/lang/reflect/Method", "java/lang/ref/Finalizer"});
  kInitPhase1.call(thread);
  // These may be needed when there is no memory or stack left to initialise them with.
  initialize_all(thread,
                 {"java/lang/OutOfMemoryError", "java/lang/StackOverflowError", "java/lang/NullPointerException"});
  jdk::start_signal_dispatcher(thread);
  initialize_all(
      thread, {"java/lang/invoke/MethodHandle", "java/lang/invoke/MemberName", "java/lang/invoke/MethodHandleNatives"});
}

Result<void> boot(Thread& thread) {
  try {
    initialize_core(thread);
    // On failure it has printed the cause.
    if (kInitPhase2.call<int32_t>(thread, true, false) != 0) return Error{"the module system could not start"};
    kInitPhase3.call(thread);
    Loader::set_system(Loader::of(kSystemLoader.call<Object*>(thread)));
    return {};
  } catch (const JavaThrow&) {
    return Error{"the class library could not start: " + describe_throwable(take_exception(thread))};
  } catch (const std::exception& error) {
    return Error{error.what()};
  }
}

// Daemon threads may need the device to get at their arrays, so they are stopped first. Nothing may be thrown from
// here: the caller could never run as Java code again to handle it.
void end_java() noexcept try {
  static std::once_flag once;
  freeze_world();
  if (options().offload != nullptr) std::call_once(once, [] { options().offload->shut_down(); });
} catch (const std::exception& error) {
  print_message(stderr, "cratonvm: could not shut down in order: {}\n", error.what());
}

}  // namespace

const Options& options() { return current_options; }
std::chrono::steady_clock::time_point start_time() { return started_at; }

Result<Thread*> start_vm(Options options) {
  Result<jdk::Installation> installation = jdk::find_installation(options.java_home);
  if (!installation) return installation.error();
  if (has_started) return Error{"a process can start only one VM"};
  CRATON_TRY(complete(options));
  if (has_started.exchange(true)) return Error{"a process can start only one VM"};
  started_at = std::chrono::steady_clock::now();
  options.java_home = installation->home;
  current_options = std::move(options);
  CRATON_TRY(jdk::open_installation(std::move(*installation)));
  try {
    create_heap(current_options.initial_heap, current_options.max_heap);
  } catch (const FatalError& error) {
    return Error{error.what()};
  }
  jdk::register_jdk_builtins();
  jdk::register_intrinsics();
  register_method_handle_builtins();

  Thread& thread = attach_bare_thread();
  const Result<void> booted = boot(thread);
  // The class library's own small arrays would take two pages each.
  if (const size_t bytes = current_options.smallest_protected_array) set_smallest_paged_array(bytes);
  if (booted) return &thread;
  leave_java(thread);
  freeze_world();
  return booted.error();
}

void stop_vm(Thread& thread) {
  wait_until_last_non_daemon(thread);
  try {
    kShutdown.call(thread);
  } catch (...) {
    take_exception(thread);
  }
  detach_current_thread(thread);
  end_java();
}

void tell_host_of_exit(int status) noexcept try {
  if (options().on_exit) options().on_exit(status);
} catch (...) {
  write_text(stderr, "cratonvm: the host's exit hook threw an exception\n");
}

void halt(Thread& thread, int status) {
  leave_java(thread);
  end_java();
  tell_host_of_exit(status);
  std::exit(status);
}

void abort_vm(std::string_view message) {
  print_message(stderr, "cratonvm: fatal error: {}\n", message);
  if (options().on_abort) options().on_abort();
  std::abort();
}

}  // namespace craton::vm
