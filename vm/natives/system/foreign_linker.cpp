// java.lang.foreign.Linker. On a VM that generates no stubs of its own, the class library describes each call to
// libffi, and loads a JNI library named fallbackLinker to make it. This is that library, linked statically.

#include <ffi.h>
#include <jni.h>
#include <pthread.h>

#include <cerrno>
#include <cstring>
#include <iterator>
#include <vector>

#include "vm/jdk/releases.hpp"
#include "vm/jni/entry.hpp"
#include "vm/lifecycle/java_vm.hpp"

namespace craton::vm::jdk {
namespace {

jclass java_half = nullptr;
jmethodID run_upcall = nullptr;
pthread_key_t attached_for_upcalls;

template <typename T>
T* at(jlong address) {
  return reinterpret_cast<T*>(address);
}

// Holds the arrays behind heap segments where C can reach them, for one call.
class PinnedArrays {
 public:
  explicit PinnedArrays(JNIEnv* env) : env_(env) {}
  PinnedArrays(const PinnedArrays&) = delete;
  PinnedArrays& operator=(const PinnedArrays&) = delete;
  ~PinnedArrays() {
    for (const auto& [array, elements] : pinned_) env_->ReleasePrimitiveArrayCritical(array, elements, 0);
  }

  // What to add to a segment's offset. A native segment has no array, and its offset is its address.
  jlong base_of(jobject array) {
    if (array == nullptr) return 0;
    auto* const typed = static_cast<jarray>(array);
    return reinterpret_cast<jlong>(pinned_.emplace_back(typed, env_->GetPrimitiveArrayCritical(typed, nullptr)).second);
  }

 private:
  JNIEnv* env_;
  std::vector<std::pair<jarray, void*>> pinned_;
};

// On Linux the only state to capture is errno.
void downcall(JNIEnv* /*env*/, jclass /*klass*/, jlong interface, jlong function, jlong result, jlong arguments,
              jlong state, jint state_mask) {
  auto* const cif = at<ffi_cif>(interface);
  // libffi stores a whole register, where Java has left room for just the value.
  ffi_arg wide = 0;
  const bool is_narrow = result != 0 && cif->rtype->size < sizeof wide;
  ffi_call(cif, FFI_FN(function), is_narrow ? &wide : at<void>(result), at<void*>(arguments));
  if (state_mask != 0) *at<int>(state) = errno;
  if (is_narrow) std::memcpy(at<void>(result), &wide, cif->rtype->size);
}

void downcall_with_arrays(JNIEnv* env, jclass klass, jlong interface, jlong function, jlong result, jlong arguments,
                          jobject state_array, jlong state, jint state_mask, jobjectArray arrays, jint /*count*/) {
  PinnedArrays pinned(env);
  for (unsigned i = 0; arrays != nullptr && i < at<ffi_cif>(interface)->nargs; ++i) {
    if (jobject array = env->GetObjectArrayElement(arrays, static_cast<jsize>(i))) {
      *at<jlong*>(arguments)[i] += pinned.base_of(array);
    }
  }
  downcall(env, klass, interface, function, result, arguments, pinned.base_of(state_array) + state, state_mask);
}

// Java ends the process if the target throws, so nothing is ever pending here.
void upcall(ffi_cif* /*cif*/, void* result, void** arguments, void* target) {
  JavaVM* const vm = jni::java_vm();
  void* env = nullptr;
  if (vm->GetEnv(&env, JNI_VERSION_1_8) != JNI_OK) {
    if (vm->AttachCurrentThreadAsDaemon(&env, nullptr) != JNI_OK) return;
    pthread_setspecific(attached_for_upcalls, vm);
  }
  static_cast<JNIEnv*>(env)->CallStaticVoidMethod(java_half, run_upcall, reinterpret_cast<jlong>(result),
                                                  reinterpret_cast<jlong>(arguments), static_cast<jobject>(target));
}

jint create_closure(JNIEnv* env, jclass /*klass*/, jlong interface, jobject target, jlongArray out) {
  void* code = nullptr;
  auto* const closure = static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code));
  if (closure == nullptr) {
    env->ThrowNew(env->FindClass("java/lang/OutOfMemoryError"), "no memory for an upcall stub");
    return FFI_OK;
  }
  jobject kept = env->NewGlobalRef(target);
  const jlong parts[] = {reinterpret_cast<jlong>(closure), reinterpret_cast<jlong>(code),
                         reinterpret_cast<jlong>(kept)};
  env->SetLongArrayRegion(out, 0, std::size(parts), parts);
  return ffi_prep_closure_loc(closure, at<ffi_cif>(interface), upcall, kept, code);
}

void free_closure(JNIEnv* env, jclass /*klass*/, jlong closure, jlong target) {
  env->DeleteGlobalRef(at<_jobject>(target));
  ffi_closure_free(at<void>(closure));
}

jint prepare(JNIEnv* /*env*/, jclass /*klass*/, jlong interface, jint abi, jint count, jlong result, jlong types) {
  return ffi_prep_cif(at<ffi_cif>(interface), static_cast<ffi_abi>(abi), count, at<ffi_type>(result),
                      at<ffi_type*>(types));
}

jint prepare_variadic(JNIEnv* /*env*/, jclass /*klass*/, jlong interface, jint abi, jint fixed, jint count,
                      jlong result, jlong types) {
  return ffi_prep_cif_var(at<ffi_cif>(interface), static_cast<ffi_abi>(abi), fixed, count, at<ffi_type>(result),
                          at<ffi_type*>(types));
}

jint lay_out_struct(JNIEnv* /*env*/, jclass /*klass*/, jint abi, jlong type, jlong offsets) {
  return ffi_get_struct_offsets(static_cast<ffi_abi>(abi), at<ffi_type>(type), at<size_t>(offsets));
}

// Serves any integral result, since the caller reads only as much of the register as it declared.
template <auto Value>
jlong constant() {
  return Value;
}

template <ffi_type& Type>
jlong address_of() {
  return reinterpret_cast<jlong>(&Type);
}

template <typename Function>
JNINativeMethod native(const char* name, const char* descriptor, Function* function) {
  return {const_cast<char*>(name), const_cast<char*>(descriptor), reinterpret_cast<void*>(function)};
}

std::vector<JNINativeMethod> natives() {
  std::vector all{
      native("init", "()Z", constant<JNI_TRUE>),
      native("sizeofCif", "()J", constant<sizeof(ffi_cif)>),
      native("createClosure", "(JLjava/lang/Object;[J)I", create_closure),
      native("freeClosure", "(JJ)V", free_closure),
      native("ffi_prep_cif", "(JIIJJ)I", prepare),
      native("ffi_prep_cif_var", "(JIIIJJ)I", prepare_variadic),
      native("ffi_get_struct_offsets", "(IJJ)I", lay_out_struct),
      native("ffi_default_abi", "()I", constant<FFI_DEFAULT_ABI>),
      native("ffi_type_struct", "()S", constant<FFI_TYPE_STRUCT>),
      native("ffi_type_void", "()J", address_of<ffi_type_void>),
      native("ffi_type_uint8", "()J", address_of<ffi_type_uint8>),
      native("ffi_type_sint8", "()J", address_of<ffi_type_sint8>),
      native("ffi_type_uint16", "()J", address_of<ffi_type_uint16>),
      native("ffi_type_sint16", "()J", address_of<ffi_type_sint16>),
      native("ffi_type_sint32", "()J", address_of<ffi_type_sint32>),
      native("ffi_type_sint64", "()J", address_of<ffi_type_sint64>),
      native("ffi_type_float", "()J", address_of<ffi_type_float>),
      native("ffi_type_double", "()J", address_of<ffi_type_double>),
      native("ffi_type_pointer", "()J", address_of<ffi_type_pointer>),
  };
  if (!since(25)) {
    all.push_back(native("doDowncall", "(JJJJJI)V", downcall));
    return all;
  }
  all.insert(all.end(),
             {
                 native("doDowncall", "(JJJJLjava/lang/Object;JI[Ljava/lang/Object;I)V", downcall_with_arrays),
                 native("ffi_sizeof_short", "()I", constant<sizeof(int16_t)>),
                 native("ffi_sizeof_int", "()I", constant<sizeof(int)>),
                 native("ffi_sizeof_long", "()I", constant<sizeof(int64_t)>),
                 native("ffi_sizeof_wchar", "()I", constant<sizeof(wchar_t)>),
                 native("alignof_long_long", "()I", constant<alignof(int64_t)>),
                 native("alignof_double", "()I", constant<alignof(double)>),
             });
  return all;
}

}  // namespace

extern "C" JNIEXPORT jint JNI_OnLoad_fallbackLinker(JavaVM* /*vm*/, void* /*reserved*/) {
  JNIEnv* const env = jni::env_of(*Thread::current());
  java_half = static_cast<jclass>(env->NewGlobalRef(env->FindClass("jdk/internal/foreign/abi/fallback/LibFallback")));
  if (java_half == nullptr) return JNI_ERR;
  run_upcall = env->GetStaticMethodID(java_half, "doUpcall", "(JJLjava/lang/invoke/MethodHandle;)V");
  const std::vector<JNINativeMethod> all = natives();
  const auto detach = [](void* vm) { static_cast<JavaVM*>(vm)->DetachCurrentThread(); };
  const bool is_ready = run_upcall != nullptr && pthread_key_create(&attached_for_upcalls, detach) == 0 &&
                        env->RegisterNatives(java_half, all.data(), static_cast<jint>(all.size())) == JNI_OK;
  return is_ready ? JNI_VERSION_1_8 : JNI_ERR;
}

}  // namespace craton::vm::jdk
