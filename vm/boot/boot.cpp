#include "vm/boot/boot.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "support/machine.hpp"
#include "vm/agents/agents.hpp"
#include "vm/compiled/abi.hpp"
#include "vm/gc/collector.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/heap/pages.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/loader.hpp"
#include "vm/natives/registration.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm {
namespace {

constexpr std::string_view kSystem = "java/lang/System";
constexpr std::string_view kUnsafeConstants = "jdk/internal/misc/UnsafeConstants";
constinit const KnownMethod kInitPhase1{kSystem, "initPhase1"};
constinit const KnownMethod kInitPhase2{kSystem, "initPhase2"};
constinit const KnownMethod kInitPhase3{kSystem, "initPhase3"};
constinit const KnownMethod kSystemLoader{"java/lang/ClassLoader", "getSystemClassLoader"};
constinit const KnownField<int32_t> kAddressSize{kUnsafeConstants, "ADDRESS_SIZE0"};
constinit const KnownField<int32_t> kUnsafePageSize{kUnsafeConstants, "PAGE_SIZE"};
constinit const KnownField<bool> kUnalignedAccess{kUnsafeConstants, "UNALIGNED_ACCESS"};

constexpr size_t kSmallestHeap = size_t{4} << 20;

std::atomic<bool> has_started = false;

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

void install_hooks() {
  hooks = {
      .new_throwable = new_throwable,
      .new_stack_overflow_error = new_stack_overflow_error,
      .new_out_of_memory_error = new_out_of_memory_error,
      .register_finalizer = jdk::register_finalizer,
      .find_boot_class = find_known_class,
      .run_initialization = run_initialization,
      .select_method = select_method,
      .run_method = run_method,
      .call_interpreter = reinterpret_cast<void*>(&craton_call_interpreter),
      .new_jvmti_environment = agents::new_environment,
      .collect_stopped = collect_stopped,
  };
}

void register_all_builtins() {
  jdk::register_array_builtins();
  jdk::register_caller_builtins();
  jdk::register_class_builtins();
  jdk::register_class_loading_builtins();
  jdk::register_continuation_builtins();
  jdk::register_invocation_builtins();
  jdk::register_memory_builtins();
  jdk::register_method_handle_builtins();
  jdk::register_object_builtins();
  jdk::register_small_class_builtins();
  jdk::register_stack_walker_builtins();
  jdk::register_system_builtins();
  jdk::register_thread_builtins();
  jdk::register_throwable_builtins();
  jdk::register_unsafe_builtins();
  jdk::register_intrinsics();
}

void initialize_all(Thread& thread, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) KnownClass(name).initialized(thread);
}

// The class library's initialisers depend on one another in cycles, and only this order untangles them.
void initialize_core(Thread& thread) {
  bootstrap_classes(thread);
  initialize_all(thread, {"java/lang/String", kSystem, "java/lang/Class", "java/lang/ThreadGroup"});
  reserve_out_of_memory_error(thread);
  link(thread, *KnownClass("java/lang/StackOverflowError"));
  make_main_thread(thread);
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
    agents::start(thread);
    return {};
  } catch (const JavaThrow&) {
    return Error{"the class library could not start: " + describe_throwable(take_exception(thread))};
  } catch (const std::exception& error) {
    return Error{error.what()};
  }
}

}  // namespace

Result<Thread*> start_vm(Options options) {
  Result<jdk::Installation> installation = jdk::find_installation(options.java_home);
  if (!installation) return installation.error();
  if (has_started) return Error{"a process can start only one VM"};
  CRATON_TRY(complete(options));
  if (has_started.exchange(true)) return Error{"a process can start only one VM"};
  options.java_home = installation->home;
  set_options(std::move(options));
  install_hooks();
  CRATON_TRY(jdk::open_installation(std::move(*installation)));
  try {
    create_heap(vm::options().initial_heap, vm::options().max_heap);
    create_collector();
  } catch (const FatalError& error) {
    return Error{error.what()};
  }
  register_all_builtins();
  CRATON_TRY(agents::load());

  Thread& thread = attach_bare_thread();
  const Result<void> booted = boot(thread);
  // The class library's own small arrays would take two pages each.
  if (const size_t bytes = vm::options().smallest_protected_array) set_smallest_paged_array(bytes);
  if (booted) return &thread;
  leave_java(thread);
  freeze_world();
  return booted.error();
}

}  // namespace craton::vm
