#include "vm/jdk/java_threads.hpp"

#include "support/output.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/virtual_threads.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kThread = "java/lang/Thread";
constexpr std::string_view kGroup = "java/lang/ThreadGroup";

constinit const KnownClass kThreadClass{kThread};
constinit const KnownField<Object*> kHolder{kThread, "holder"};

// Since 21 these are fields of a holder, which a Thread lacks until its constructor has run.
template <typename T>
class ThreadField {
 public:
  constexpr explicit ThreadField(std::string_view name)
      : own_(kThread, name), held_("java/lang/Thread$FieldHolder", name) {}

  T get(Object* thread_object) const {
    if (!since(21)) return own_.get(thread_object);
    Object* holder = kHolder.get(thread_object);
    return holder != nullptr ? held_.get(holder) : T{};
  }

  void set(Object* thread_object, T value) const {
    if (!since(21)) return own_.set(thread_object, value);
    if (Object* holder = kHolder.get(thread_object)) held_.set(holder, value);
  }

 private:
  KnownField<T> own_;
  KnownField<T> held_;
};

constinit const ThreadField<int32_t> kStatus{"threadStatus"};
constinit const ThreadField<int32_t> kPriority{"priority"};
constinit const ThreadField<Object*> kOwnGroup{"group"};
constinit const KnownField<Object*> kVirtualGroup{"java/lang/Thread$Constants", "VTHREAD_GROUP"};
constinit const ThreadField<bool> kDaemon{"daemon"};
constinit const ThreadField<int64_t> kStackSize{"stackSize"};
constinit const KnownField<int64_t> kRecord{kThread, "eetop"};
constinit const KnownField<int64_t> kId{kThread, "tid"};
constinit const KnownField<bool> kInterrupted{kThread, "interrupted"};
constinit const KnownField<Object*> kName{kThread, "name"};
constinit const KnownMethod kNamedThread{kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit const KnownMethod kUnnamedThread{kThread, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V"};
constinit const KnownMethod kRun{kThread, "run", "()V"};
constinit const KnownMethod kExit{kThread, "exit", "()V"};
constinit const KnownMethod kDispatchUncaught{kThread, "dispatchUncaughtException"};
constinit const KnownMethod kSystemGroup{kGroup, "<init>", "()V"};
constinit const KnownMethod kChildGroup{kGroup, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V"};
constinit const KnownField<Object*> kParentGroup{kGroup, "parent"};
constinit const KnownMethod kAddToGroup{kGroup, "add", "(Ljava/lang/Thread;)V"};

constexpr int32_t kNormalPriority = 5;

Object* main_group = nullptr;
// Since 21, Java takes thread IDs from here. The first thread has a lower one, which depends on the release.
std::atomic<int64_t> next_id = 4;

// Whatever it throws becomes the thread's pending exception.
template <typename Step>
bool attempt(Thread& thread, const Step& step) {
  try {
    step();
    return true;
  } catch (...) {
    leave_pending(thread);
    return false;
  }
}

}  // namespace

Thread* thread_of(Object* thread_object) {
  if (auto* const record = reinterpret_cast<Thread*>(kRecord.get(thread_object))) return record;
  return is_virtual(thread_object) ? continuation_of(thread_object) : nullptr;
}

ThreadStatus status_of(Object* thread_object) {
  return is_virtual(thread_object) ? status_of_virtual(thread_object)
                                   : static_cast<ThreadStatus>(kStatus.get(thread_object));
}

void set_status(Thread& thread, ThreadStatus status) {
  if (thread.object != nullptr && thread_of(thread.object) != nullptr) {
    kStatus.set(thread.object, static_cast<int32_t>(status));
  }
}

std::atomic_ref<bool> interrupt_flag(Thread& thread) {
  return std::atomic_ref(*static_cast<bool*>(kInterrupted->address(thread.object)));
}

void throw_if_interrupted(Thread& thread, std::string_view message) {
  if (interrupt_flag(thread).exchange(false)) throw_new(thread, "java/lang/InterruptedException", message);
}

Object* owner_of(const Thread& thread) {
  Object* const carried = thread.is_continuation ? static_cast<const Continuation&>(thread).virtual_thread : nullptr;
  return carried != nullptr ? carried : thread.object;
}

std::string name_of_thread(Object* thread_object) {
  Object* name = thread_object != nullptr ? kName.get(thread_object) : nullptr;
  return name != nullptr ? to_modified_utf8(name) : std::string();
}

std::string name_of(const Thread& thread) { return name_of_thread(owner_of(thread)); }

bool is_daemon(Object* thread_object) { return is_virtual(thread_object) || kDaemon.get(thread_object); }
int64_t id_of(Object* thread_object) { return kId.get(thread_object); }
size_t stack_size_of(Object* thread_object) { return std::max<int64_t>(kStackSize.get(thread_object), 0); }
int32_t priority_of(Object* thread_object) {
  return is_virtual(thread_object) ? kNormalPriority : kPriority.get(thread_object);
}

Object* group_of(Object* thread_object) {
  if (status_of(thread_object) == ThreadStatus::Terminated) return nullptr;
  return is_virtual(thread_object) ? kVirtualGroup.get(nullptr) : kOwnGroup.get(thread_object);
}

void make_daemon(Object* thread_object) { kDaemon.set(thread_object, true); }

void set_priority(Object* thread_object, int32_t priority) { kPriority.set(thread_object, priority); }

// By name, because it is asked under locks, where no class may be loaded.
bool is_virtual(Object* object) {
  const Class* base = object->klass().super;
  return base != nullptr && base->name == "java/lang/BaseVirtualThread";
}

bool is_listed(const Thread& thread) { return thread.object != nullptr && thread_of(thread.object) == &thread; }

std::atomic<int64_t>& next_thread_id() { return next_id; }
Object* system_thread_group() { return kParentGroup.get(main_group); }

void mark_alive(Object* thread_object, Thread& thread) {
  kRecord.set(thread_object, reinterpret_cast<int64_t>(&thread));
  kStatus.set(thread_object, static_cast<int32_t>(ThreadStatus::Runnable));
}

void mark_ended(Object* thread_object, ThreadStatus status) {
  kStatus.set(thread_object, static_cast<int32_t>(status));
  kRecord.set(thread_object, 0);
}

void make_thread_groups(Thread& thread) {
  Object* system_group = kSystemGroup.construct(thread);
  main_group = make_permanent(kChildGroup.construct(thread, system_group, new_string(thread, "main")));
}

Object* allocate_thread_object(Thread& thread) {
  Object* object = kThreadClass.allocate(thread);
  kPriority.set(object, kNormalPriority);
  return object;
}

void construct_thread_object(Thread& thread, std::string_view name, Object* group) {
  if (group == nullptr) group = main_group;
  if (name.empty()) {
    kUnnamedThread.call(thread, thread.object, group, nullptr);
  } else {
    kNamedThread.call(thread, thread.object, group, new_string(thread, name));
  }
  // The constructor has reset these.
  kDaemon.set(thread.object, thread.is_daemon);
  mark_alive(thread.object, thread);
}

void join_thread_group(Thread& thread, Object* group) {
  if (!since(21)) kAddToGroup.call(thread, group != nullptr ? group : main_group, thread.object);
}

void run_thread(Thread& thread) {
  attempt(thread, [&] { kRun.call_virtual(thread, thread.object); });
}

void finish_thread(Thread& thread) {
  Object* const uncaught = take_exception(thread);
  if (uncaught != nullptr && !attempt(thread, [&] { kDispatchUncaught.call(thread, thread.object, uncaught); })) {
    attempt(thread, [&] {
      print_message(stderr, "\nException: {} thrown from the UncaughtExceptionHandler in thread \"{}\"\n",
                    take_exception(thread)->klass().java_name(), name_of(thread));
    });
  }
  take_exception(thread);
  attempt(thread, [&] { kExit.call(thread, thread.object); });
  take_exception(thread);  // Nobody is left to tell.
}

}  // namespace craton::vm::jdk
