// The natives of java.lang.StackWalker, which takes a thread's frames in batches.
#include <fmt/core.h>

#include "vm/loader/call_sites.hpp"
#include "vm/natives/classes/member_names.hpp"
#include "vm/natives/exports.hpp"
#include "vm/natives/stacks/stack_traces.hpp"
#include "vm/sync/frame_monitors.hpp"
#include "vm/threads/continuation.hpp"

namespace craton::vm::jdk {
namespace {

// The bits of a walk's mode, from StackStreamFactory.
constexpr int64_t kClassesOnly = 0x2;
constexpr int64_t kFindsCaller = 0x4;
constexpr int64_t kShowsHiddenFrames = 0x20;
constexpr int64_t kWantsLiveFrames = 0x100;

constexpr std::string_view kTraverserName = "java/lang/StackStreamFactory$AbstractStackWalker";
constexpr std::string_view kFrameName = "java/lang/StackFrameInfo";
constinit const KnownClass kTraverser{kTraverserName};
constinit const KnownClass kStackWalker{"java/lang/StackWalker"};
constinit const KnownMethod kConsumeFrames{kTraverserName, "doStackWalk"};
constinit const KnownField<int32_t> kFrameBci{kFrameName, "bci"};
constinit const KnownField<Object*> kFrameMonitors{"java/lang/LiveStackFrameInfo", "monitors"};
constinit const KnownClass kObjectArray{"[Ljava/lang/Object;"};
// Before 25, a frame comes with a MemberName to fill in.
constinit const KnownField<Object*> kFrameMember{kFrameName, "memberName"};
// Since 25, it is given its class, or a ResolvedMethodName whose native record is its method.
constinit const KnownField<Object*> kFrameSubject{"java/lang/ClassFrameInfo", "classOrMemberName"};
constinit const KnownField<int32_t> kFrameFlags{"java/lang/ClassFrameInfo", "flags"};
constinit const KnownField<Object*> kFrameMethodName{kFrameName, "name"};
constinit const KnownField<Object*> kFrameMethodType{kFrameName, "type"};
constinit const KnownField<Object*> kResolvedHolder{"java/lang/invoke/ResolvedMethodName", "vmholder"};

bool implements_walking(const Method& method) {
  return method.holder == &*kStackWalker || method.holder->is_subtype_of(*kTraverser);
}

bool switches_stacks(const Method& method) {
  return method.is(classfile::kNative) && method.holder->name == "jdk/internal/vm/Continuation";
}

Method& method_of(Object* frame) {
  return method_of_member_name((since(25) ? kFrameSubject : kFrameMember).get(frame));
}

// Java keeps a bit of its own in the top byte.
void set_flags(Object* frame, const Method& method) {
  constexpr int32_t kCallerSensitive = 0x100000;
  constexpr int32_t kHidden = 0x400000;
  constexpr int32_t kMemberBits = 0xFFFFFF;
  kFrameFlags.set(frame, (kFrameFlags.get(frame) & ~kMemberBits) | method.access |
                             (method.is_caller_sensitive ? kCallerSensitive : 0) | (method.is_hidden ? kHidden : 0));
}

void describe_class(Object* const& place, const Method& method) {
  if (!since(25)) return store_reference(place, method.holder->mirror);
  kFrameSubject.set(place, method.holder->mirror);
  set_flags(place, method);
}

void describe_activation(Thread& thread, Object* frame, StackEntry entry) {
  kFrameBci.set(frame, static_cast<int32_t>(entry.bci));
  if (!since(25)) return bind_member_name(kFrameMember.get(frame), *entry.method);
  Object* resolved = allocate_object(thread, *kResolvedHolder->holder);
  resolved->native_record<Member>() = entry.method;
  kResolvedHolder.set(resolved, entry.method->holder->mirror);
  kFrameSubject.set(frame, resolved);
  set_flags(frame, *entry.method);
}

// Live frames are private to the JDK. It wants them for jdk.tracePinnedThreads, which only counts their monitors.
void describe_monitors(Thread& thread, Object* frame, StackEntry entry) {
  kFrameMonitors.set(frame, allocate_array(thread, *kObjectArray, count_monitors(entry)));
}

// A walk in progress. Java holds its address, and uses it only on this thread and inside the call that made it, so the
// frames ahead of it cannot change.
class BatchedWalk {
 public:
  BatchedWalk(const Thread& walked, int64_t mode, int32_t skipped) : mode_(mode), walk_(walked), next_(walk_.next()) {
    while (next_ && (implements_walking(*next_->method) || switches_stacks(*next_->method))) advance();
    for (int32_t i = 0; next_ && i < skipped; ++i) advance();
  }

  // Describes frames in the buffer from `start` up to `limit`, and returns the index after the last.
  int32_t fill(Thread& thread, Array* buffer, int32_t start, int32_t limit) {
    if (start < 0 || limit > non_null(thread, buffer)->length) {
      throw_new(thread, kIllegalArgument, "The frame buffer is too small");
    }
    int32_t end = start;
    for (; next_ && end < limit; advance()) {
      if (next_->method->is_hidden && (mode_ & (kShowsHiddenFrames | kFindsCaller)) != kShowsHiddenFrames) continue;
      if (end == start && (mode_ & kFindsCaller) != 0) refuse_if_caller_sensitive(thread, *next_->method);
      Object* const& place = buffer->data<Object*>()[end++];
      if ((mode_ & kClassesOnly) != 0) {
        describe_class(place, *next_->method);
      } else {
        describe_activation(thread, place, *next_);
        if ((mode_ & kWantsLiveFrames) != 0) describe_monitors(thread, place, *next_);
      }
    }
    return end;
  }

 private:
  void advance() { next_ = walk_.next(); }

  static void refuse_if_caller_sensitive(Thread& thread, const Method& method) {
    if (!method.is_caller_sensitive) return;
    throw_new(
        thread, kUnsupportedOperation,
        fmt::format("StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.pretty_name()));
  }

  int64_t mode_;
  StackWalk walk_;
  std::optional<StackEntry> next_;
};

// `size` is that of a batch before 25, and since then that of the buffer.
Object* walk_frames(Thread& thread, const Thread& walked, Object* traverser, int64_t mode, int32_t skipped,
                    int32_t size, int32_t start, Array* buffer) {
  BatchedWalk walk(walked, mode, skipped);
  const int32_t end = walk.fill(thread, buffer, start, since(25) ? size : start + size);
  return kConsumeFrames.call<Object*>(thread, traverser, reinterpret_cast<int64_t>(&walk), skipped,
                                      since(25) ? end - start : size, start, end);
}

Object* begin(Thread& thread, Object* traverser, int64_t mode, int32_t skipped, int32_t size, int32_t start,
              Array* buffer) {
  return walk_frames(thread, thread, traverser, mode, skipped, size, start, buffer);
}

// Java keeps a continuation from running while it walks that. One that has not begun, or has ended, has no frames.
template <typename Mode>
Object* begin_in_scope(Thread& thread, Object* traverser, Mode mode, int32_t skipped, Object* /*scope*/,
                       Object* continuation, int32_t size, int32_t start, Array* buffer) {
  const Thread frameless;
  const Thread* const walked = continuation != nullptr ? continuation->native_record<Continuation>() : &thread;
  return walk_frames(thread, walked != nullptr ? *walked : frameless, traverser, mode, skipped, size, start, buffer);
}

int32_t fetch_batch(Thread& thread, Object* /*traverser*/, int64_t /*mode*/, int64_t walk, int32_t size, int32_t start,
                    Array* buffer) {
  return reinterpret_cast<BatchedWalk*>(walk)->fill(thread, buffer, start, start + size);
}

int32_t fill_buffer(Thread& thread, Object* /*traverser*/, int32_t /*mode*/, int64_t walk, int32_t /*last_batch*/,
                    int32_t size, int32_t start, Array* buffer) {
  return reinterpret_cast<BatchedWalk*>(walk)->fill(thread, buffer, start, size) - start;
}

// Java turns a descriptor into a type when it needs one.
void expand(Thread& thread, Object* frame) {
  const Method& method = method_of(frame);
  kFrameMethodName.set(frame, intern(thread, method.name));
  if (kFrameMethodType.get(frame) == nullptr) kFrameMethodType.set(frame, new_string(thread, method.descriptor));
}

void fill_element(Thread& thread, Object* element, Object* frame) {
  const StackEntry entry{&method_of(non_null(thread, frame)), static_cast<uint32_t>(kFrameBci.get(frame))};
  fill_stack_trace_element(thread, non_null(thread, element), entry);
}

}  // namespace

void register_stack_walker_builtins() {
  const Builtin first = since(25)   ? builtin<begin_in_scope<int32_t>>
                        : since(21) ? builtin<begin_in_scope<int64_t>>
                                    : builtin<begin>;
  register_builtins(kTraverserName, {
                                        {"callStackWalk", {}, first},
                                        {"fetchStackFrames", "(JJII[Ljava/lang/Object;)I", builtin<fetch_batch>},
                                        {"fetchStackFrames", "(IJIII[Ljava/lang/Object;)I", builtin<fill_buffer>},
                                    });
  register_builtins(kFrameName, {{"expandStackFrameInfo", {}, builtin<expand>}});
  register_builtins("java/lang/StackTraceElement", {{"initStackTraceElement", {}, builtin<fill_element>}});
}

}  // namespace craton::vm::jdk
