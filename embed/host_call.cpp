#include "embed/host_call.hpp"

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>

#include "embed/values.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/jni/entry.hpp"
#include "vm/lifecycle/java_vm.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/loader/builtins.hpp"

namespace craton::embed {
namespace {

using cratonvm::detail::Root;

constinit const vm::KnownMethod kToString{"java/lang/Object", "toString"};
constinit const vm::KnownMethod kGetMessage{"java/lang/Throwable", "getMessage"};
constinit const vm::KnownMethod kPrintStackTrace{"java/lang/Throwable", "printStackTrace", "(Ljava/io/PrintWriter;)V"};
constinit const vm::KnownMethod kNewStringWriter{"java/io/StringWriter", "<init>", "()V"};
constinit const vm::KnownMethod kNewPrintWriter{"java/io/PrintWriter", "<init>", "(Ljava/io/Writer;)V"};
constinit const vm::KnownMethod kExit{"java/lang/Runtime", "exit"};
constinit const vm::KnownMethod kHalt{"java/lang/Runtime", "halt"};

std::atomic<bool> is_open = false;
// Unlike a thread_local's, a key's destructor does not run inside exit(), which Java code may be calling.
pthread_key_t attachment;

thread_local std::optional<int> refused_exit;

// Never destroyed, since Java may ask to exit while the process ends.
auto& exit_hook = *new std::function<void(int status)>;

// A root can be destroyed only as Java code. Leaving that to the next call lets any thread drop a handle at any time.
std::atomic<Root*> dropped = nullptr;

// A handle's destructor calls it, so it allocates nothing.
void drop(Root* root) noexcept {
  root->next_dropped = dropped;
  while (!dropped.compare_exchange_weak(root->next_dropped, root)) {
  }
}

void destroy_dropped_roots() {
  if (dropped.load(std::memory_order_relaxed) == nullptr) return;
  for (Root* root = dropped.exchange(nullptr); root != nullptr;) delete std::exchange(root, root->next_dropped);
}

void detach_at_thread_end(void* /*thread*/) {
  if (is_running()) vm::jni::java_vm()->DetachCurrentThread();
}

void runtime_exit(vm::Thread& thread, vm::Object* /*runtime*/, int32_t status) {
  if (exit_hook) {
    const vm::SafeRegion region(thread);
    const JavaFloatingPointScope floating_point;
    exit_hook(status);
  }
  refuse_exit(thread, status);
}

std::string text_or_empty(vm::Object* string) { return string != nullptr ? text_of(string) : ""; }

}  // namespace

void open_to_host(vm::Thread& main) {
  pthread_key_create(&attachment, detach_at_thread_end);
  pthread_setspecific(attachment, &main);
  is_open = true;
}

void close_to_host() { is_open = false; }

bool is_running() { return is_open && !vm::jni::vm_is_destroyed(); }

vm::Thread& host_thread() {
  if (!is_running()) throw cratonvm::Error("the VM is not running");
  if (vm::Thread* thread = vm::Thread::current()) return *thread;
  vm::Thread* thread = vm::attach_current_thread({}, nullptr, true);
  if (thread == nullptr) throw cratonvm::Error("cannot attach this thread to the VM");
  vm::leave_java(*thread);
  pthread_setspecific(attachment, thread);
  return *thread;
}

void trap_exits(std::function<void(int status)> on_exit) {
  exit_hook = std::move(on_exit);
  enter([](vm::Thread&) {
    for (vm::Method* method : {&*kExit, &*kHalt}) {
      method->builtin = vm::builtin<runtime_exit>;
      method->kind = vm::Method::Kind::Builtin;
    }
  });
}

void refuse_exit(vm::Thread& thread, int status) {
  refused_exit = status;
  // Few programs catch it, and a thread that it ends prints nothing.
  vm::throw_new(thread, "java/lang/ThreadDeath");
}

HostCall::HostCall() : thread_(host_thread()), region_(thread_), outer_exit_(std::exchange(refused_exit, {})) {
  destroy_dropped_roots();
}

HostCall::~HostCall() { refused_exit = outer_exit_; }

void HostCall::throw_if_exiting() {
  if (refused_exit) throw cratonvm::ExitRequest(*refused_exit);
}

}  // namespace craton::embed

namespace cratonvm {

namespace embed = craton::embed;
namespace vm = craton::vm;

Object detail::Access::handle_of(vm::Object* object) {
  Object handle;
  if (object != nullptr) handle.root_ = std::shared_ptr<const Root>(new Root(object), embed::drop);
  return handle;
}

JavaException detail::Access::describe(vm::Thread& thread, vm::Object* throwable) {
  auto details = std::make_shared<JavaException::Details>();
  details->throwable = handle_of(throwable);
  details->summary = details->class_name = embed::name_of(throwable->klass());
  try {
    details->message = embed::text_or_empty(embed::kGetMessage.call_virtual<vm::Object*>(thread, throwable));
    details->summary = embed::text_or_empty(embed::kToString.call_virtual<vm::Object*>(thread, throwable));
    vm::Object* writer = embed::kNewStringWriter.construct(thread);
    embed::kPrintStackTrace.call_virtual(thread, throwable, embed::kNewPrintWriter.construct(thread, writer));
    details->trace = embed::text_of(embed::kToString.call_virtual<vm::Object*>(thread, writer));
  } catch (const vm::JavaThrow&) {  // The heap or the stack is full, or the exception's own methods fail.
    vm::take_exception(thread);
    details->trace = vm::describe_throwable(throwable);
  }
  return JavaException(std::move(details));
}

JavaException::JavaException(std::shared_ptr<const Details> details)
    : Error(details->summary), details_(std::move(details)) {}

JavaException::JavaException(const Object& throwable)
    : JavaException(embed::enter([&](vm::Thread& thread) {
        return detail::Access::describe(thread, embed::instance_of(throwable, *vm::kThrowableClass));
      })) {}

ExitRequest::ExitRequest(int status)
    : Error(fmt::format("Java asked to exit with status {}", status)), status_(status) {}

}  // namespace cratonvm
