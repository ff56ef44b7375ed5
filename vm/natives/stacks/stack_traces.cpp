#include "vm/natives/stacks/stack_traces.hpp"

#include "vm/jdk/mirrors.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/natives/exports.hpp"

namespace craton::vm::jdk {
namespace {

constexpr std::string_view kElementName = "java/lang/StackTraceElement";
constinit const KnownClass kElement{kElementName};
constinit const KnownField<Object*> kElementClass{kElementName, "declaringClassObject"};
constinit const KnownField<Object*> kElementClassName{kElementName, "declaringClass"};
constinit const KnownField<Object*> kElementMethodName{kElementName, "methodName"};
constinit const KnownField<Object*> kElementLoaderName{kElementName, "classLoaderName"};
constinit const KnownField<Object*> kElementModuleName{kElementName, "moduleName"};
constinit const KnownField<Object*> kElementModuleVersion{kElementName, "moduleVersion"};
constinit const KnownField<Object*> kElementFileName{kElementName, "fileName"};
constinit const KnownField<int32_t> kElementLine{kElementName, "lineNumber"};
constinit const KnownField<Object*> kLoaderName{"java/lang/ClassLoader", "name"};

Object* intern_unless_empty(Thread& thread, std::string_view text) {
  return text.empty() ? nullptr : intern(thread, text);
}

Object* fill_in_stack_trace(Thread& thread, Object* throwable) {
  fill_in_backtrace(thread, throwable);
  return throwable;
}

// `source` is the throwable before 21, and since then its backtrace.
void fill_elements(Thread& thread, Array* elements, Object* source) {
  non_null(thread, source);
  const std::vector<StackEntry> entries =
      (since(21) ? read_backtrace(static_cast<Array*>(source)) : backtrace_of(source)).entries;
  if (entries.size() != non_null(thread, elements)->elements<Object*>().size()) {
    throw_new(thread, "java/lang/IndexOutOfBoundsException");
  }
  for (size_t i = 0; i < entries.size(); ++i) {
    fill_stack_trace_element(thread, non_null(thread, elements->data<Object*>()[i]), entries[i]);
  }
}

}  // namespace

void fill_stack_trace_element(Thread& thread, Object* element, StackEntry entry) {
  Class& klass = *entry.method->holder;
  kElementClass.set(element, klass.mirror);
  kElementClassName.set(element, name_of(thread, klass));
  kElementMethodName.set(element, intern(thread, entry.method->name));
  if (!klass.loader->is_boot()) kElementLoaderName.set(element, kLoaderName.get(klass.loader->object()));
  kElementModuleName.set(element, intern_unless_empty(thread, klass.module->name));
  kElementModuleVersion.set(element, intern_unless_empty(thread, klass.module->version));
  kElementFileName.set(element, intern_unless_empty(thread, entry.method->latest_source().file->source_file));
  kElementLine.set(element, entry.line());
}

Array* make_stack_trace(Thread& thread, std::span<const StackEntry> entries) {
  return map_to_array(thread, *kElement, entries, [&](StackEntry entry) {
    Object* element = kElement.allocate(thread);
    fill_stack_trace_element(thread, element, entry);
    return element;
  });
}

std::vector<StackEntry> stack_of(const Thread& target, size_t max_depth) {
  std::vector<StackEntry> entries;
  StackWalk walk(target);
  for (auto entry = walk.next(); entry && entries.size() < max_depth; entry = walk.next()) entries.push_back(*entry);
  return entries;
}

void register_throwable_builtins() {
  register_builtins("java/lang/Throwable",
                    {{"fillInStackTrace", "(I)Ljava/lang/Throwable;", builtin<fill_in_stack_trace>}});
}

extern "C" {
JNIEXPORT void JVM_FillInStackTrace(JNIEnv* env, jobject throwable) { run<fill_in_backtrace>(env, throwable); }
JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv* env, jobject elements, jobject source) {
  run<fill_elements>(env, elements, source);
}
}

}  // namespace craton::vm::jdk
