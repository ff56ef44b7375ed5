// The natives of java.lang.StackWalker, which takes a thread's frames in batches.
#include <fmt/core.h>

#include "vm/invoke/member_names.hpp"
#include "vm/jdk/stack_traces.hpp"
#include "vm/jni/entry.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/known.hpp"

namespace craton::vm::jdk {
namespace {

// The bits of a walk's mode, from StackStreamFactory.
constexpr jlong kClassesOnly = 0x2;
constexpr jlong kFindsCaller = 0x4;
constexpr jlong kShowsHiddenFrames = 0x20;
constexpr jlong kWantsLiveFrames = 0x100;

constexpr std::string_view kTraverserName = "java/lang/StackStreamFactory$AbstractStackWalker";
constinit const KnownClass kTraverser{kTraverserName};
constinit const KnownClass kStackWalker{"java/lang/StackWalker"};
constinit const KnownMethod kConsumeFrames{kTraverserName, "doStackWalk"};
constinit const KnownField<Object*> kFrameMember{"java/lang/StackFrameInfo", "memberName"};
constinit const KnownField<int32_t> kFrameBci{"java/lang/StackFrameInfo", "bci"};

bool implements_walking(const Method& method) {
  return method.holder == &*kStackWalker || method.holder->is_subtype_of(*kTraverser);
}

// A walk in progress. Java holds its address, and uses it only on this thread and inside the call that made it, so the
// frames ahead of it cannot change.
class BatchedWalk {
 public:
  BatchedWalk(Thread& thread, jlong mode, jint skipped) : mode_(mode), walk_(thread), next_(walk_.next()) {
    while (next_ && implements_walking(*next_->method)) advance();
    for (jint i = 0; next_ && i < skipped; ++i) advance();
  }

  // Describes up to `count` frames in `buffer` from `start` on, and returns the index after the last.
  jint fill(Thread& thread, Array& buffer, jint start, jint count) {
    if (start < 0 || count > buffer.length - start) {
      throw_new(thread, "java/lang/IllegalArgumentException", "The frame buffer is too small");
    }
    jint end = start;
    for (; next_ && end < start + count; advance()) {
      if (next_->method->is_hidden && (mode_ & (kShowsHiddenFrames | kFindsCaller)) != kShowsHiddenFrames) continue;
      if (end == start && (mode_ & kFindsCaller) != 0) refuse_if_caller_sensitive(thread, *next_->method);
      describe(*next_, buffer.data<Object*>()[end++]);
    }
    return end;
  }

 private:
  void advance() { next_ = walk_.next(); }

  static void refuse_if_caller_sensitive(Thread& thread, const Method& method) {
    if (!method.is_caller_sensitive) return;
    throw_new(
        thread, "java/lang/UnsupportedOperationException",
        fmt::format("StackWalker::getCallerClass called from @CallerSensitive '{}' method", method.pretty_name()));
  }

  void describe(StackEntry entry, Object*& place) const {
    if ((mode_ & kClassesOnly) != 0) {
      store_reference(place, entry.method->holder->mirror);
    } else {
      bind_member_name(kFrameMember.get(place), *entry.method);
      kFrameBci.set(place, static_cast<int32_t>(entry.bci));
    }
  }

  jlong mode_;
  StackWalk walk_;
  std::optional<StackEntry> next_;
};

}  // namespace

extern "C" {

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv* env, jobject traverser, jlong mode, jint skipped, jint count, jint start,
                                    jobjectArray buffer) {
  return jni::enter(env, [&](Thread& thread) {
    if ((mode & kWantsLiveFrames) != 0) {
      throw_new(thread, "java/lang/UnsupportedOperationException", "cratonvm does not support LiveStackFrame");
    }
    BatchedWalk walk(thread, mode, skipped);
    const jint end = walk.fill(thread, *non_null(thread, jni::array_of(buffer)), start, count);
    return kConsumeFrames.call<Object*>(thread, jni::object_of(traverser), reinterpret_cast<int64_t>(&walk), skipped,
                                        count, start, end);
  });
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv* env, jobject /*traverser*/, jlong /*mode*/, jlong walk, jint count, jint start,
                                 jobjectArray buffer) {
  return jni::enter(env, [&](Thread& thread) {
    return reinterpret_cast<BatchedWalk*>(walk)->fill(thread, *non_null(thread, jni::array_of(buffer)), start, count);
  });
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv* env, jobject element, jobject frame_handle) {
  jni::enter(env, [&](Thread& thread) {
    Object* frame = non_null(thread, jni::object_of(frame_handle));
    const StackEntry entry{&method_of_member_name(kFrameMember.get(frame)),
                           static_cast<uint32_t>(kFrameBci.get(frame))};
    fill_stack_trace_element(thread, non_null(thread, jni::object_of(element)), entry);
  });
}

}  // extern "C"

}  // namespace craton::vm::jdk
