#include "vm/loader/linking.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>

#include "support/assert.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/loader/constraints.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/offload_hook.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"
#include "vm/verifier/verifier.hpp"

namespace craton::vm {
namespace {

using State = Class::State;

constinit const KnownClass kError{"java/lang/Error"};
constexpr std::string_view kInitializerError = "java/lang/ExceptionInInitializerError";

std::mutex state_mutex;
auto& initialization_ended = *new std::condition_variable;

class LoadingHierarchy final : public ClassHierarchy {
 public:
  LoadingHierarchy(Thread& thread, Class& klass) : thread_(thread), class_(klass) {}

  std::vector<Ancestor> ancestors(std::string_view name) override {
    std::vector<Ancestor> found;
    const Class* next = name == class_.name ? &class_ : &load_class(thread_, *class_.loader, name);
    for (; next != nullptr; next = next->super) found.push_back({next->file, next->loader});
    return found;
  }

 private:
  Thread& thread_;
  Class& class_;
};

// The boot loader's unnamed module holds what -Xbootclasspath/a added.
bool needs_verification(const Class& klass) {
  return options().verify && !klass.skips_checks && (!klass.is_jdk || !klass.module->is_named());
}

// Steps 1 to 6 of JVMS 5.5. Returns the state that it found; from Linked, this thread is now the initialiser.
State claim(Thread& thread, Class& klass) {
  const SafeRegion region(thread);
  std::unique_lock lock(state_mutex);
  initialization_ended.wait(lock, [&] { return klass.state != State::Initializing; });
  const State found = klass.state;
  if (found == State::Linked) {
    klass.initializer = &thread;
    klass.state = State::Initializing;
  }
  return found;
}

void conclude(Class& klass, State state) {
  CRATON_ASSERT(klass.initializer == Thread::current(), "the thread that began to initialise a class ends that");
  {
    const std::scoped_lock lock(state_mutex);
    klass.initializer = nullptr;
    klass.state = state;
  }
  initialization_ended.notify_all();
}

bool declares_default_method(const Class& interface) {
  return std::ranges::any_of(
      interface.methods, [](const Method& method) { return !method.is(classfile::kAbstract | classfile::kStatic); });
}

void initialize_interfaces(Thread& thread, const Class& klass) {
  for (Class* interface : klass.interfaces) {
    initialize_interfaces(thread, *interface);
    if (!interface->is_initialized() && declares_default_method(*interface)) initialize(thread, *interface);
  }
}

void run_initializers(Thread& thread, Class& klass) {
  Edition& edition = *klass.latest_edition;
  for (Field& field : klass.fields) {
    if (const uint16_t index = edition.file->fields[field.index].constant_value) {
      store_value(field.type, field.static_address, resolve_constant(thread, edition, index));
    }
  }
  if (!klass.is_interface() && klass.super != nullptr) {
    initialize(thread, *klass.super);
    initialize_interfaces(thread, klass);
  }
  if (Method* initializer = klass.declared_method("<clinit>", "()V")) call(thread, *initializer);
}

// What later users of the class are told. Failing to record it, for want of stack or heap, must not hide the first
// error.
void remember_failure(Thread& thread, Class& klass, Object* exception) {
  try {
    const std::string message = message_of(exception);
    Object* const error =
        new_throwable(thread, kInitializerError,
                      fmt::format("Exception {}{}{} [in thread \"{}\"]", exception->klass().java_name(),
                                  message.empty() ? "" : ": ", message, jdk::name_of(thread)));
    copy_backtrace(exception, error);
    store_reference(klass.initialization_error, error);
  } catch (const JavaThrow&) {
    take_exception(thread);
  }
}

}  // namespace

void verify(Thread& thread, const Edition& edition) {
  LoadingHierarchy hierarchy(thread, *edition.holder);
  const Result<void, VerifyFailure> verdict = verify_class(*edition.file, edition.holder->name, hierarchy);
  if (verdict) return;
  const bool is_format = verdict.error().kind == VerifyFailure::Kind::ClassFormatError;
  throw_new(thread, is_format ? "java/lang/ClassFormatError" : "java/lang/VerifyError", verdict.error().message);
}

// Threads that race here each verify; the checks have no effect but to load classes.
void link(Thread& thread, Class& klass) {
  if (klass.state != State::Loaded) return;
  check_native_stack(thread);
  if (klass.super != nullptr) link(thread, *klass.super);
  for (Class* interface : klass.interfaces) link(thread, *interface);
  if (needs_verification(klass)) verify(thread, klass.first_edition);
  constrain_overrides(thread, klass);
  State expected = State::Loaded;
  if (!klass.state.compare_exchange_strong(expected, State::Linked)) return;
  if (!klass.is_jdk && options().offload != nullptr) options().offload->class_linked(thread, klass);
  if (AgentHook* const agents = agent_hook) agents->class_prepared(thread, klass);
}

void run_initialization(Thread& thread, Class& klass) {
  if (klass.initializer == &thread) return;
  link(thread, klass);
  const State found = claim(thread, klass);
  if (found == State::Initialized) return;
  if (found == State::Failed) {
    throw_new(thread, "java/lang/NoClassDefFoundError", "Could not initialize class " + klass.java_name(),
              klass.initialization_error);
  }
  Object* exception = nullptr;
  try {
    run_initializers(thread, klass);
    return conclude(klass, State::Initialized);
  } catch (const JavaThrow&) {
    exception = take_exception(thread);
  }
  remember_failure(thread, klass, exception);
  conclude(klass, State::Failed);
  if (is_instance(exception, *kError)) throw_object(thread, exception);
  throw_new(thread, kInitializerError, {}, exception);
}

}  // namespace craton::vm
