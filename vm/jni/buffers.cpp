// java.nio's direct buffers.
#include <fmt/core.h>

#include "vm/jdk/known.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/jni/env.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm::jni {
namespace {

constinit const KnownClass kDirectBuffer{"sun/nio/ch/DirectBuffer"};
constinit const KnownField<int64_t> kAddress{"java/nio/Buffer", "address"};
constinit const KnownField<int32_t> kCapacity{"java/nio/Buffer", "capacity"};

jobject new_buffer(JNIEnv* env, void* address, jlong capacity) {
  return enter(env, [&](Thread& thread) {
    if (capacity < 0 || capacity > INT32_MAX) {
      throw_new(thread, "java/lang/IllegalArgumentException", fmt::format("A buffer cannot hold {} bytes", capacity));
    }
    return jdk::new_direct_buffer(thread, address, static_cast<int32_t>(capacity));
  });
}

void* get_address(JNIEnv* env, jobject handle) {
  return enter(env, [&](Thread&) {
    Object* buffer = object_of(handle);
    return is_instance(buffer, *kDirectBuffer) ? reinterpret_cast<void*>(kAddress.get(buffer)) : nullptr;
  });
}

jlong get_capacity(JNIEnv* env, jobject handle) {
  return enter(env, [&](Thread&) {
    Object* buffer = object_of(handle);
    return is_instance(buffer, *kDirectBuffer) ? kCapacity.get(buffer) : -1;
  });
}

}  // namespace

void add_buffer_functions(FunctionTable& table) {
  table.NewDirectByteBuffer = new_buffer;
  table.GetDirectBufferAddress = get_address;
  table.GetDirectBufferCapacity = get_capacity;
}

}  // namespace craton::vm::jni
