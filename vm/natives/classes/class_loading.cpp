// Finding and defining classes, packages and modules, on behalf of Class, ClassLoader and Module.

#include <set>

#include "vm/heap/heap.hpp"
#include "vm/loader/linking.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/natives/exports.hpp"

namespace craton::vm::jdk {
namespace {

// The flags of Lookup.defineClass and defineHiddenClass.
constexpr int32_t kNestMate = 1;
constexpr int32_t kHidden = 2;
constexpr int32_t kStrongLoaderLink = 4;
constexpr int32_t kVmAnnotations = 8;

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }
std::string or_empty(Object* string) { return string != nullptr ? to_modified_utf8(string) : ""; }

std::string with_slashes(Thread& thread, Object* name) {
  return classfile::internal_name(to_modified_utf8(non_null(thread, name)));
}

Class* primitive_named(Thread& thread, const char* name) {
  for (const char letter : std::string_view("ZBCSIJFDV")) {
    if (classfile::keyword(Type{letter}) == name) return &primitive_class(Type{letter});
  }
  throw_new(thread, "java/lang/ClassNotFoundException", name);
}

Class* for_name(Thread& thread, const char* name, bool initializing, Object* loader) {
  Class& klass = find_class(thread, Loader::of(loader), name);
  if (initializing) initialize(thread, klass);
  return &klass;
}

Class* find_loaded(Thread& thread, Object* loader, Object* name) {
  return name != nullptr ? Loader::of(loader).find_loaded(with_slashes(thread, name)) : nullptr;
}

Definition definition_of(const char* name, const jbyte* bytes, int32_t length, Object* domain) {
  return {.bytes = {bytes, bytes + length}, .name = or_empty(name), .protection_domain = domain};
}

Class* define(Thread& thread, const char* name, Object* loader, const jbyte* bytes, int32_t length, Object* domain,
              const char* source) {
  Definition definition = definition_of(name, bytes, length, domain);
  definition.source = source != nullptr ? source : "__JVM_DefineClass__";
  return &define_class(thread, Loader::of(loader), std::move(definition));
}

Class* define_beside(Thread& thread, Class& lookup, const char* name, const jbyte* bytes, int32_t length,
                     Object* domain, bool initializing, int32_t flags, Object* class_data) {
  const std::string source = lookup.java_name();
  Definition definition = definition_of(name, bytes, length, domain);
  definition.source = source;
  definition.class_data = class_data;
  definition.hidden = (flags & kHidden) != 0;
  definition.dies_alone = definition.hidden && (flags & kStrongLoaderLink) == 0;
  definition.vm_annotations = (flags & kVmAnnotations) != 0;
  if ((flags & kNestMate) != 0) definition.nest_host = &nest_host_of(thread, lookup);

  Class& klass = define_class(thread, *lookup.loader, std::move(definition));
  const GlobalRoot mirror(klass.mirror);  // Nothing else keeps a hidden class yet.
  if (initializing) {
    initialize(thread, klass);
  } else {
    link(thread, klass);
  }
  return &klass;
}

Object* define_for_unsafe(Thread& thread, Object* /*unsafe*/, Object* name, Array* bytes, int32_t offset,
                          int32_t length, Object* loader, Object* domain) {
  if (offset < 0 || length < 0 || length > non_null(thread, bytes)->length - offset) {
    throw_new(thread, "java/lang/ArrayIndexOutOfBoundsException");
  }
  const std::string internal = classfile::internal_name(or_empty(name));
  return define(thread, internal.c_str(), loader, bytes->data<jbyte>() + offset, length, domain, nullptr)->mirror;
}

// The boot loader has a package once it has defined a class in it.
std::string_view system_package_of(const Class& klass) {
  return klass.file != nullptr && klass.loader->is_boot() ? classfile::package_of(klass.name) : "";
}

// Java fails on a package without a location, as one that holds only proxy classes is.
Array* system_packages(Thread& thread) {
  std::set<std::string_view> packages;
  for (const Class* klass : loaded_classes()) {
    const std::string_view package = system_package_of(*klass);
    if (package.empty() || packages.contains(package)) continue;
    if (!boot_class_source(thread, klass->name).empty()) packages.insert(package);
  }
  return string_array(thread, packages);
}

Object* system_package_location(Thread& thread, Object* name) {
  const std::string package = with_slashes(thread, name);
  if (package.empty()) return nullptr;
  for (const Class* klass : loaded_classes()) {
    if (system_package_of(*klass) != package) continue;
    if (const std::string source = boot_class_source(thread, klass->name); !source.empty()) {
      return new_string(thread, source);
    }
  }
  return nullptr;
}

Module& module_of(Thread& thread, Object* module) { return Module::of(non_null(thread, module)); }

void define_named_module(Thread& thread, Object* module, bool is_open, Object* version, Object* location,
                         Array* packages) {
  ModuleDefinition definition{non_null(thread, module), is_open, or_empty(version), or_empty(location), {}};
  if (packages != nullptr) {
    for (Object* package : packages->elements<Object*>()) definition.packages.push_back(with_slashes(thread, package));
  }
  define_module(thread, std::move(definition));
}

void set_unnamed_module(Thread& thread, Object* module) { set_boot_unnamed_module(non_null(thread, module)); }

void let_read(Thread& thread, Object* from, Object* to) {
  add_reads(module_of(thread, from), to != nullptr ? &Module::of(to) : nullptr);
}

void export_to_one(Thread& thread, Object* from, Object* package, Object* to) {
  export_to(thread, module_of(thread, from), with_slashes(thread, package), module_of(thread, to));
}

template <auto Export>
void export_with(Thread& thread, Object* from, Object* package) {
  Export(thread, module_of(thread, from), with_slashes(thread, package));
}

}  // namespace

void register_class_loading_builtins() {
  register_builtins("jdk/internal/misc/Unsafe", {{"defineClass0", {}, builtin<define_for_unsafe>}});
}

extern "C" {
JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv* env, const char* name) { return run<primitive_named>(env, name); }
JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv* env, const char* name) {
  return run<find_boot_class>(env, or_empty(name));
}
JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv* env, const char* name, jboolean initializing, jobject loader,
                                         jclass /*caller*/) {
  return run<for_name>(env, name, initializing, loader);
}
JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv* env, jobject loader, jstring name) {
  return run<find_loaded>(env, loader, name);
}
JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv* env, const char* name, jobject loader, const jbyte* bytes,
                                           jsize length, jobject domain, const char* source) {
  return run<define>(env, name, loader, bytes, length, domain, source);
}
JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv* env, jclass lookup, const char* name, const jbyte* bytes, jsize length,
                                       jobject domain, jboolean initializing, jint flags, jobject class_data) {
  return run<define_beside>(env, lookup, name, bytes, length, domain, initializing, flags, class_data);
}

JNIEXPORT jobject JVM_GetSystemPackages(JNIEnv* env) { return run<system_packages>(env); }
JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv* env, jstring name) { return run<system_package_location>(env, name); }

JNIEXPORT void JVM_DefineModule(JNIEnv* env, jobject module, jboolean is_open, jstring version, jstring location,
                                jobject packages) {
  run<define_named_module>(env, module, is_open, version, location, packages);
}
JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv* env, jobject module) { run<set_unnamed_module>(env, module); }
JNIEXPORT void JVM_AddReadsModule(JNIEnv* env, jobject from, jobject to) { run<let_read>(env, from, to); }
JNIEXPORT void JVM_AddModuleExports(JNIEnv* env, jobject from, jstring package, jobject to) {
  run<export_to_one>(env, from, package, to);
}
JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv* env, jobject from, jstring package) {
  run<export_with<export_to_all>>(env, from, package);
}
JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv* env, jobject from, jstring package) {
  run<export_with<export_to_all_unnamed>>(env, from, package);
}
}

}  // namespace craton::vm::jdk
