// A native library that uses every JNI function and prints the results. ../java/Tour.java loads it.
#include <fmt/format.h>
#include <jni.h>
#include <xmmintrin.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

// Each primitive type: its name in JNI's functions, its C type, its descriptor and a value.
#define PRIMITIVES(X)                    \
  X(Boolean, jboolean, "Z", JNI_TRUE)    \
  X(Byte, jbyte, "B", -100)              \
  X(Char, jchar, "C", 0xFFF0)            \
  X(Short, jshort, "S", -30000)          \
  X(Int, jint, "I", -2000000000)         \
  X(Long, jlong, "J", -5000000000000000) \
  X(Float, jfloat, "F", -1.25F)          \
  X(Double, jdouble, "D", 1e100)

namespace {

JavaVM* vm = nullptr;
jclass tour = nullptr;  // As JNI_OnLoad found it.
thread_local JNIEnv* env = nullptr;

constexpr const char* kObjectType = "Ljava/lang/Object;";
constexpr const char* kGivesString = "()Ljava/lang/String;";

std::string text_of(jobject object) {
  if (object == nullptr) return "null";
  jmethodID to_string = env->GetMethodID(env->FindClass("java/lang/Object"), "toString", kGivesString);
  auto* string = static_cast<jstring>(env->CallObjectMethod(object, to_string));
  const char* chars = env->GetStringUTFChars(string, nullptr);
  std::string text = chars;
  env->ReleaseStringUTFChars(string, chars);
  return text;
}

template <typename T>
std::string shown(const T& value) {
  if constexpr (std::is_convertible_v<T, jobject>) {
    return text_of(value);
  } else if constexpr (std::is_enum_v<T> || std::is_integral_v<T>) {
    return std::to_string(static_cast<int64_t>(value));
  } else {
    return fmt::format("{}", value);
  }
}

template <typename... Values>
void show(std::string_view label, const Values&... values) {
  std::string line = fmt::format("{}:", label);
  ((line += " " + shown(values)), ...);
  std::puts(line.c_str());
  std::fflush(stdout);
}

jthrowable take_exception() {
  jthrowable exception = env->ExceptionOccurred();
  env->ExceptionClear();
  return exception;
}

void show_exception(std::string_view label) { show(label, take_exception()); }

void show_exception_class(std::string_view label) {
  const std::string text = text_of(take_exception());
  show(label, text.substr(0, text.find(':')));
}

jobject make(const char* class_name) {
  jclass klass = env->FindClass(class_name);
  return env->NewObject(klass, env->GetMethodID(klass, "<init>", "()V"));
}

jobject ask(jobject object, const char* name, const char* descriptor) {
  return env->CallObjectMethod(object, env->GetMethodID(env->GetObjectClass(object), name, descriptor));
}

jobject loader_name(jclass klass) {
  return ask(ask(klass, "getClassLoader", "()Ljava/lang/ClassLoader;"), "getName", kGivesString);
}

void collect_garbage() {
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
}

template <typename T>
jvalue as_jvalue(T value) {
  jvalue result{.j = 0};
  std::memcpy(&result, &value, sizeof(T));  // NOLINT(bugprone-sizeof-expression): T may be a handle.
  return result;
}

// The table's entries, not the C++ wrappers: those turn every variadic call into its va_list form.
#define SPELLINGS(function, value, ...)                                     \
  {                                                                         \
    const jvalue argument = as_jvalue(value);                               \
    const auto& table = *env->functions;                                    \
    show_results(                                                           \
        #function, [&] { return table.function(env, __VA_ARGS__, value); }, \
        [&] { return env->function(__VA_ARGS__, value); },                  \
        [&] { return table.function##A(env, __VA_ARGS__, &argument); });    \
  }

template <typename... Calls>
void show_results(const char* label, Calls... calls) {
  if constexpr ((std::is_void_v<decltype(calls())> && ...)) {
    (calls(), ...);
  } else {
    show(label, calls()...);
  }
}

void typed_calls(jclass base, jobject derived) {
#define CALLS(Name, name, descriptor, value)                                                              \
  SPELLINGS(Call##Name##Method, value, derived, env->GetMethodID(base, name, descriptor))                 \
  SPELLINGS(CallNonvirtual##Name##Method, value, derived, base, env->GetMethodID(base, name, descriptor)) \
  SPELLINGS(CallStatic##Name##Method, value, base, env->GetStaticMethodID(base, "s" name, descriptor))
#define X(Name, type, letter, value) CALLS(Name, letter, "(" letter ")" letter, static_cast<type>(value))
  PRIMITIVES(X)
#undef X
  CALLS(Object, "L", "(Ljava/lang/Object;)Ljava/lang/Object;", env->NewStringUTF("text"))
  CALLS(Void, "V", "(I)V", 7)
}

void calls() {
  jclass base = env->FindClass("Base");
  jobject derived = make("Derived");
  typed_calls(base, derived);
  jmethodID mixed = env->GetStaticMethodID(base, "mixed", "(ZBCSIJFDLjava/lang/Object;)Ljava/lang/String;");
  show("mixed", env->CallStaticObjectMethod(base, mixed, 2, -1, 0xFFFF, -2, -3, jlong{-4}, 0.5F, 0.25, base));
  show("private", env->CallObjectMethod(derived, env->GetMethodID(base, "secret", kGivesString)));
  show("default", ask(derived, "greet", kGivesString),
       env->CallObjectMethod(derived, env->GetMethodID(env->FindClass("Greeter"), "greet", kGivesString)));

  jmethodID constructor = env->GetMethodID(base, "<init>", "(IDF)V");
  const std::array<jvalue, 3> arguments = {jvalue{.i = 1}, jvalue{.d = 2}, jvalue{.f = 3}};
  show("new", env->functions->NewObject(env, base, constructor, 1, 2.0, 3.0F),
       env->NewObject(base, constructor, 4, 5.0, 6.0F), env->NewObjectA(base, constructor, arguments.data()));
  jobject blank = env->AllocObject(base);
  show("allocated", blank);
  env->CallNonvirtualVoidMethodA(blank, base, constructor, arguments.data());
  show("then constructed", blank);
  env->NewObject(base, env->GetMethodID(base, "<init>", "(Z)V"), JNI_TRUE);
  show_exception("failed constructor");
  for (const char* name : {"Greeter", "java/lang/Number", "[I", "java/lang/Class"}) {
    env->AllocObject(env->FindClass(name));
    show_exception_class(name);
  }
  env->CallObjectMethod(nullptr, env->GetMethodID(base, "toString", kGivesString));
  show_exception("null receiver");
}

void fields() {
  jobject object = make("Derived");
  jclass klass = env->GetObjectClass(object);
#define FIELDS(Name, name, descriptor, value)                                                    \
  env->Set##Name##Field(object, env->GetFieldID(klass, name, descriptor), value);                \
  env->SetStatic##Name##Field(klass, env->GetStaticFieldID(klass, "s" name, descriptor), value); \
  show(name, env->Get##Name##Field(object, env->GetFieldID(klass, name, descriptor)),            \
       env->GetStatic##Name##Field(klass, env->GetStaticFieldID(klass, "s" name, descriptor)));
#define X(Name, type, letter, value) FIELDS(Name, letter, letter, value)
  PRIMITIVES(X)
#undef X
  FIELDS(Object, "L", kObjectType, env->NewStringUTF("text"))
  show("as Java sees them", object);
}

void arrays() {
#define X(Name, type, letter, value)                                                      \
  {                                                                                       \
    type##Array array = env->New##Name##Array(4);                                         \
    std::array<type, 4> buffer = {value, 1, 1, 1};                                        \
    env->Set##Name##ArrayRegion(array, 1, 2, buffer.data());                              \
    type* elements = env->Get##Name##ArrayElements(array, nullptr);                       \
    elements[3] = elements[1];                                                            \
    env->Release##Name##ArrayElements(array, elements, 0);                                \
    env->Get##Name##ArrayRegion(array, 0, 4, buffer.data());                              \
    show(letter, env->GetObjectClass(array), buffer[0], buffer[1], buffer[2], buffer[3]); \
  }
  PRIMITIVES(X)
#undef X
  jintArray ints = env->NewIntArray(3);
  auto* critical = static_cast<jint*>(env->GetPrimitiveArrayCritical(ints, nullptr));
  critical[2] = 42;
  env->ReleasePrimitiveArrayCritical(ints, critical, 0);
  jint last = 0;
  env->GetIntArrayRegion(ints, 2, 1, &last);
  show("critical", last, env->GetArrayLength(ints));
  for (const auto& [start, count] : {std::pair{3, 0}, {3, 1}, {-1, 1}, {0, -1}, {2, INT32_MAX}}) {
    env->GetIntArrayRegion(ints, start, count, &last);
    show_exception("get region");
    env->SetIntArrayRegion(ints, start, count, &last);
    show_exception("set region");
  }
  env->NewIntArray(-1);
  show_exception("negative length");
  env->NewLongArray(100'000'000);
  show_exception_class("too large");

  jobjectArray strings = env->NewObjectArray(2, env->FindClass("java/lang/String"), env->NewStringUTF("initial"));
  env->SetObjectArrayElement(strings, 0, nullptr);
  show("objects", env->GetObjectArrayElement(strings, 0), env->GetObjectArrayElement(strings, 1));
  env->GetObjectArrayElement(strings, 2);
  show_exception("past the end");
  env->SetObjectArrayElement(strings, 1, ints);
  show_exception("wrong element");
  env->SetObjectArrayElement(env->NewObjectArray(2, env->GetObjectClass(ints), nullptr), 1, strings);
  show_exception("wrong row");
}

template <typename Unit>
std::string hex(const Unit* units, jsize count) {
  std::string text;
  for (jsize i = 0; i < count; ++i) text += fmt::format("{:x},", +static_cast<std::make_unsigned_t<Unit>>(units[i]));
  return text;
}

void describe_string(jstring string) {
  const jsize length = env->GetStringLength(string);
  const jchar* chars = env->GetStringChars(string, nullptr);
  const char* utf8 = env->GetStringUTFChars(string, nullptr);
  show("string", hex(chars, length), hex(utf8, env->GetStringUTFLength(string) + 1),
       env->GetStringLength(env->NewStringUTF(utf8)));
  env->ReleaseStringChars(string, chars);
  env->ReleaseStringUTFChars(string, utf8);
  chars = env->GetStringCritical(string, nullptr);
  const std::string critical = hex(chars, length);
  env->ReleaseStringCritical(string, chars);
  std::array<jchar, 2> region{};
  std::array<char, 8> utf8_region{};
  env->GetStringRegion(string, 1, 2, region.data());
  show_exception_class("  region");
  env->GetStringUTFRegion(string, 1, 2, utf8_region.data());
  show_exception_class("  UTF-8 region");
  show("  parts", critical, hex(region.data(), 2), hex(utf8_region.data(), 8));
}

void strings() {
  using namespace std::string_view_literals;
  for (const std::u16string_view text : {u""sv, u"plain"sv, u"a\0\u00e9"sv, u"\u20ac\U0001F600"sv, u"x\xD800y"sv}) {
    describe_string(env->NewString(reinterpret_cast<const jchar*>(text.data()), text.size()));
  }
  show("from null", env->NewStringUTF(nullptr));
}

void missing_members(jclass base) {
  env->GetMethodID(base, "I", "(J)I");
  show_exception_class("wrong descriptor");
  env->GetMethodID(base, "I", "");
  show_exception_class("empty descriptor");
  env->GetMethodID(base, "sI", "(I)I");
  show_exception("static method");
  env->GetStaticMethodID(base, "I", "(I)I");
  show_exception("instance method");
  env->GetMethodID(env->FindClass("Derived"), "<init>", "(Z)V");
  show_exception_class("inherited constructor");
  env->GetFieldID(base, "sI", "I");
  show_exception("static field");
  env->GetStaticFieldID(base, "I", "I");
  show_exception_class("instance field");
}

void define_classes() {
  auto* array = static_cast<jbyteArray>(env->CallStaticObjectMethod(
      tour, env->GetStaticMethodID(tour, "classBytes", "(Ljava/lang/String;)[B"), env->NewStringUTF("Defined")));
  std::vector<jbyte> bytes(env->GetArrayLength(array));
  env->GetByteArrayRegion(array, 0, bytes.size(), bytes.data());
  jobject loader = ask(tour, "getClassLoader", "()Ljava/lang/ClassLoader;");
  env->DefineClass("Other", loader, bytes.data(), bytes.size());
  show_exception_class("wrong name");
  env->DefineClass("Defined", loader, bytes.data(), 20);
  show_exception_class("truncated");
  jclass defined = env->DefineClass(nullptr, loader, bytes.data(), bytes.size());
  show("defined", defined, loader_name(defined), env->IsSameObject(defined, env->FindClass("Defined")));
  env->DefineClass("Defined", loader, bytes.data(), bytes.size());
  show_exception_class("twice");
  show("in the boot loader", ask(env->DefineClass("Defined", nullptr, bytes.data(), bytes.size()), "getClassLoader",
                                 "()Ljava/lang/ClassLoader;"));
}

void classes() {
  constexpr size_t kReserved = 4;
  std::array<void*, sizeof(JNINativeInterface_) / sizeof(void*)> entries{};
  std::memcpy(static_cast<void*>(entries.data()), env->functions, sizeof(entries));
  for (size_t i = kReserved; i < entries.size(); ++i) {
    if (entries[i] == nullptr) show("empty entry", i);
  }
  show("version", env->GetVersion());
  for (const char* name : {"Announced", "Derived", "Greeter", "[[I", "[LBase;", "java/lang/Object", "LBase;"}) {
    jclass klass = env->FindClass(name);
    show(name, klass, env->GetSuperclass(klass), env->IsAssignableFrom(klass, env->FindClass("Greeter")),
         env->IsInstanceOf(make("Base"), klass), env->IsInstanceOf(nullptr, klass),
         ask(env->GetModule(klass), "getName", kGivesString));
  }
  for (const char* name : {"no/Such", "java.lang.String", "", "[", "int", "Broken", "Broken"}) {
    env->FindClass(name);
    show_exception_class(name);
  }
  jclass base = env->FindClass("Base");
  missing_members(base);
  for (jmethodID id : {env->GetMethodID(base, "J", "(J)J"), env->GetMethodID(base, "<init>", "(Z)V")}) {
    jobject reflected = env->ToReflectedMethod(base, id, JNI_FALSE);
    show("reflected", reflected, env->FromReflectedMethod(reflected) == id);
  }
  jfieldID field = env->GetFieldID(base, "L", kObjectType);
  jobject reflected = env->ToReflectedField(base, field, JNI_FALSE);
  show("reflected", reflected, env->FromReflectedField(reflected) == field);
  define_classes();
}

void exceptions() {
  jclass illegal_state = env->FindClass("java/lang/IllegalStateException");
  show("at first", env->ExceptionCheck(), env->ExceptionOccurred());
  const jint status = env->ThrowNew(illegal_state, "caf\u00e9");
  env->DeleteLocalRef(env->NewLocalRef(illegal_state));
  env->PushLocalFrame(1);
  env->PopLocalFrame(nullptr);
  const jboolean still_pending = env->ExceptionCheck();
  jthrowable thrown = take_exception();
  show("thrown", status, still_pending, thrown, env->ExceptionCheck());
  env->ThrowNew(illegal_state, nullptr);
  show_exception("no message");
  env->Throw(thrown);
  env->ExceptionDescribe();
  show("described", env->ExceptionCheck());
  env->ThrowNew(illegal_state, "left for Java");
}

// A collector may keep a few objects that a stack once mentioned, so weak references are judged in bulk.
void weak_references() {
  constexpr int kCount = 200;
  std::vector<jobject> held;
  std::vector<jweak> weak;
  for (int i = 0; i < kCount; ++i) {
    env->PushLocalFrame(4);
    jobject object = make("java/lang/Object");
    weak.push_back(env->NewWeakGlobalRef(object));
    held.push_back(env->NewGlobalRef(object));
    env->PopLocalFrame(nullptr);
  }
  const auto cleared = [&] {
    collect_garbage();
    int count = 0;
    for (jweak reference : weak) count += env->IsSameObject(reference, nullptr);
    return count;
  };
  show("cleared while held", cleared());
  for (jobject reference : held) env->DeleteGlobalRef(reference);
  show("cleared once dropped", cleared() > kCount * 9 / 10);
  for (jweak reference : weak) env->DeleteWeakGlobalRef(reference);
}

void references() {
  jobject local = env->NewStringUTF("kept");
  jobject global = env->NewGlobalRef(local);
  jweak weak = env->NewWeakGlobalRef(global);
  show("kinds", env->GetObjectRefType(local), env->GetObjectRefType(global), env->GetObjectRefType(weak),
       env->GetObjectRefType(env->NewLocalRef(weak)), env->GetObjectRefType(nullptr));
  show("same", env->IsSameObject(local, weak), env->IsSameObject(local, tour), env->IsSameObject(nullptr, nullptr));
  show("of null", env->NewGlobalRef(nullptr), env->NewWeakGlobalRef(nullptr), env->NewLocalRef(nullptr));
  show("capacity", env->EnsureLocalCapacity(1000), env->EnsureLocalCapacity(-1), env->PushLocalFrame(-1));
  env->PushLocalFrame(2);
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));

  // Each loop allocates several times the heap, and between them only local references keep the strings alive.
  std::vector<jobject> many;
  for (int i = 0; i < 4000; ++i) {
    jobject garbage = env->NewByteArray(50'000);
    many.push_back(env->NewStringUTF(std::to_string(i).c_str()));
    env->DeleteLocalRef(garbage);
  }
  for (int i = 0; i < 4000; ++i) {
    env->PushLocalFrame(1);
    env->NewByteArray(50'000);
    env->PopLocalFrame(nullptr);
  }
  int intact = 0;
  for (int i = 0; i < 4000; ++i) intact += text_of(many[i]) == std::to_string(i);
  show("after collections", local, survivor, intact);
  weak_references();
}

void buffers() {
  static std::array<char, 8> memory = {1, 2, 3};
  jobject buffer = env->NewDirectByteBuffer(memory.data(), memory.size());
  show("wrapped", buffer, env->GetDirectBufferAddress(buffer) == memory.data(), env->GetDirectBufferCapacity(buffer),
       env->CallByteMethod(buffer, env->GetMethodID(env->GetObjectClass(buffer), "get", "(I)B"), 2));
  jobject view = ask(buffer, "asIntBuffer", "()Ljava/nio/IntBuffer;");
  show("view", env->GetDirectBufferAddress(view) == memory.data(), env->GetDirectBufferCapacity(view));
  show("not a buffer", env->GetDirectBufferAddress(tour) == nullptr, env->GetDirectBufferCapacity(tour));
}

template <typename Work>
void on_attached_thread(bool daemon, JavaVMAttachArgs* arguments, Work work) {
  std::thread([&] {
    auto** place = reinterpret_cast<void**>(&env);
    const jint before = vm->GetEnv(place, JNI_VERSION_10);
    const jint status =
        daemon ? vm->AttachCurrentThreadAsDaemon(place, arguments) : vm->AttachCurrentThread(place, arguments);
    void* again = nullptr;
    const jint repeated = vm->AttachCurrentThread(&again, nullptr);
    show("attached", before, status, repeated, again == env);
    work();
    const jint detached = vm->DetachCurrentThread();
    show("detached", detached, vm->GetEnv(place, JNI_VERSION_10));
  }).join();
}

jboolean holds_lock(jobject object) {
  jclass thread = env->FindClass("java/lang/Thread");
  return env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"),
                                      object);
}

void threads() {
  JavaVM* reported = nullptr;
  env->GetJavaVM(&reported);
  void* other = nullptr;
  show("vm", reported == vm, vm->GetEnv(&other, 0x7FFF), vm->DetachCurrentThread());

  const auto describe = [] {
    show("thread", env->CallStaticObjectMethod(tour, env->GetStaticMethodID(tour, "describeThread", kGivesString)));
  };
  jclass groups = env->FindClass("java/lang/ThreadGroup");
  jobject group =
      env->NewObject(groups, env->GetMethodID(groups, "<init>", "(Ljava/lang/String;)V"), env->NewStringUTF("own"));
  std::string name = "na\u00efve";
  JavaVMAttachArgs arguments{JNI_VERSION_1_8, name.data(), env->NewGlobalRef(group)};
  on_attached_thread(false, nullptr, describe);
  on_attached_thread(true, &arguments, describe);
  on_attached_thread(false, &arguments, [] { env->ThrowNew(env->FindClass("java/lang/Error"), "never caught"); });

  on_attached_thread(false, nullptr, [&] { show("never left", env->MonitorEnter(arguments.group)); });
  const jint entered = env->MonitorEnter(group);
  const jboolean held = holds_lock(group);
  show("monitor", entered, held, env->MonitorExit(group));
  const jint unowned = env->MonitorExit(group);
  show_exception_class("not the owner");
  show("released", unowned, holds_lock(group));
}

jint answer(JNIEnv* /*env*/, jclass /*klass*/) { return 42; }

void register_answer(std::string name, std::string descriptor) {
  const JNINativeMethod method{name.data(), descriptor.data(), reinterpret_cast<void*>(answer)};
  const jint status = env->RegisterNatives(tour, &method, 1);
  show_exception_class(name + descriptor);
  show("status", status);
}

void binding() {
  register_answer("registered", "()J");
  register_answer("descend", "(I)I");
  register_answer("registered", "()I");
}

void unbinding() { show("unregistered", env->UnregisterNatives(tour)); }

void loaders() {
  show("in JNI_OnLoad", loader_name(tour));
  show("in a native method", loader_name(env->FindClass("Base")));
  on_attached_thread(false, nullptr, [] { show("on an attached thread", loader_name(env->FindClass("Base"))); });
}

// By position, because the jni.h of JDK 17 lacks them.
void additions() {
  const auto* const table = reinterpret_cast<void* const*>(env->functions);
  const auto is_virtual = reinterpret_cast<jboolean (*)(JNIEnv*, jobject)>(table[234]);
  jclass threads = env->FindClass("java/lang/Thread");
  jobject platform = env->NewObject(threads, env->GetMethodID(threads, "<init>", "()V"));
  jobject started = env->CallStaticObjectMethod(
      threads, env->GetStaticMethodID(threads, "startVirtualThread", "(Ljava/lang/Runnable;)Ljava/lang/Thread;"),
      platform);
  show("virtual", is_virtual(env, started), is_virtual(env, platform), is_virtual(env, nullptr));
  void* same = nullptr;
  show("versions", vm->GetEnv(&same, 21 << 16), vm->GetEnv(&same, 24 << 16), vm->GetEnv(&same, 22 << 16));
  if (env->GetVersion() < 24 << 16) return;
  show("long length", reinterpret_cast<jlong (*)(JNIEnv*, jstring)>(table[235])(env, env->NewStringUTF("zw\u00f6lf")));
}

void choices() {
  jintArray ints = env->NewIntArray(1);
  jboolean is_copy = JNI_TRUE;
  env->GetIntArrayElements(ints, &is_copy)[0] = 7;
  show("elements are a copy", is_copy);
  jint first = 0;
  env->GetIntArrayRegion(ints, 0, 1, &first);
  show("written through", first);
  env->GetArrayLength(nullptr);
  show_exception_class("null array");
  env->GetMethodID(nullptr, "toString", kGivesString);
  show_exception_class("null class");
  env->GetStringUTFChars(nullptr, nullptr);
  show_exception_class("null string");
  env->NewObjectArray(1, tour, ints);
  show_exception_class("wrong initial element");
  env->NewDirectByteBuffer(&first, jlong{1} << 32);
  show_exception_class("huge buffer");
  jclass threads = env->FindClass("java/lang/Thread");
  jmethodID current = env->GetStaticMethodID(threads, "currentThread", "()Ljava/lang/Thread;");
  env->CallVoidMethod(env->CallStaticObjectMethod(threads, current), env->GetMethodID(threads, "stop", "()V"));
  show_exception("stop");
  show("throwing a string", env->Throw(static_cast<jthrowable>(static_cast<jobject>(env->NewStringUTF("")))));
}

// It leaves the mode behind, as does loading a library that was linked with -ffast-math.
void flushing() {
  constexpr unsigned kFlush = 0x8040;
  const auto call_back = [] {
    show("in a call back", env->CallStaticBooleanMethod(tour, env->GetStaticMethodID(tour, "keepsSubnormals", "()Z")));
  };
  _mm_setcsr(_mm_getcsr() | kFlush);
  call_back();
  show("kept", (_mm_getcsr() & kFlush) == kFlush);
  std::thread([&] {
    vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr);
    call_back();
    vm->DetachCurrentThread();
    show("kept", (_mm_getcsr() & kFlush) == kFlush);
  }).join();
  std::fflush(stdout);
}

void fatal() { env->FatalError("cannot go on"); }

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* loading_vm, void* /*reserved*/) {
  vm = loading_vm;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10);
  tour = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Tour")));
  return JNI_VERSION_10;
}

JNIEXPORT void Java_Tour_run(JNIEnv* /*env*/, jclass /*klass*/, jstring topic) {
  const std::map<std::string, void (*)()> topics = {
      {"calls", calls},     {"fields", fields},         {"arrays", arrays},         {"strings", strings},
      {"classes", classes}, {"exceptions", exceptions}, {"references", references}, {"buffers", buffers},
      {"threads", threads}, {"binding", binding},       {"unbinding", unbinding},   {"loaders", loaders},
      {"choices", choices}, {"fatal", fatal},           {"additions", additions},   {"flushing", flushing}};
  topics.at(text_of(topic))();
}

JNIEXPORT jstring Java_Tour_overloaded__I() { return env->NewStringUTF("of an int; "); }
JNIEXPORT jstring Java_Tour_overloaded___3Ljava_lang_String_2_3_3J() { return env->NewStringUTF("of arrays; "); }
JNIEXPORT jstring Java_Tour_gr_000f6_000dfe() { return env->NewStringUTF("not ASCII; "); }
JNIEXPORT jstring Java_Tour_00024Nested_inner_1name() { return env->NewStringUTF("nested"); }

// Wider than Java declares, as when C leaves rubbish in the upper bits of the result's register.
JNIEXPORT jint Java_Tour_narrow(JNIEnv* /*env*/, jclass /*klass*/, jint value) { return value; }
JNIEXPORT jboolean Java_Tour_truth(JNIEnv* /*env*/, jclass /*klass*/, jint value) { return value; }
JNIEXPORT jfloat Java_Tour_half(JNIEnv* /*env*/, jclass /*klass*/, jfloat value) { return value / 2; }
JNIEXPORT jobject Java_Tour_same(JNIEnv* /*env*/, jclass /*klass*/, jobject value) { return value; }

JNIEXPORT jint Java_Tour_recurse(JNIEnv* /*env*/, jclass klass, jint depth) {
  return env->CallStaticIntMethod(klass, env->GetStaticMethodID(klass, "descend", "(I)I"), depth);
}

// More arguments of each sort than there are registers for.
JNIEXPORT jstring Java_Tour_spill(JNIEnv* /*env*/, jobject self, jboolean z, jbyte b, jchar c, jshort s, jint i,
                                  jlong j, jobject l, jfloat f1, jdouble d2, jfloat f3, jdouble d4, jfloat f5,
                                  jdouble d6, jfloat f7, jdouble d8, jfloat f9, jdouble d10, jbyte last) {
  show("spilled", z, b, c, s, i, j, l, f1, d2, f3, d4, f5, d6, f7, d8, f9, d10, last);
  return env->NewStringUTF(holds_lock(self) ? "synchronized" : "not synchronized");
}

}  // extern "C"
