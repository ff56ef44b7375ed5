// JVMTI's functions on classes, modules and class paths.
#include "vm/agents/entry.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/mirrors.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jni/env.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/reflection/members.hpp"

namespace craton::vm::agents {
namespace {

void copy_classes(Call& call, const std::vector<Class*>& classes, jint& count, jclass*& result) {
  copy_list(classes, count, result, [&](const Class* klass) { return call.local(*klass); });
}

// Threads that race to make a class each leave a record, and only one is ever used.
bool is_in_use(const Class& klass) {
  if (klass.is_array()) return klass.component->array_class == &klass;
  return klass.is_hidden || klass.loader->find_loaded(klass.name) == &klass;
}

void get_loaded_classes(Call& call, jint& count, jclass*& result) {
  std::vector<Class*> classes = loaded_classes();
  std::erase_if(classes, [](const Class* klass) { return !is_in_use(*klass); });
  copy_classes(call, classes, count, result);
}

void get_classes_of_loader(Call& call, Object* loader, jint& count, jclass*& result) {
  std::vector<Class*> classes = loaded_classes();
  std::erase_if(classes, [&](Class* klass) {
    const Class& element = klass->bottom_class();
    return !is_in_use(*klass) || (!element.is_primitive() && Loader::of(loader).find_loaded(element.name) != &element);
  });
  copy_classes(call, classes, count, result);
}

// A hidden class's has a dot ahead of its suffix.
void get_signature(Call& /*call*/, Class& klass, char** signature, char** generic) {
  std::string descriptor = klass.descriptor();
  if (klass.bottom_class().is_hidden) descriptor[descriptor.rfind('+')] = '.';
  if (signature != nullptr) *signature = copy_text(descriptor);
  if (generic != nullptr) *generic = klass.file != nullptr ? copy_generic_signature(jdk::Declaration(klass)) : nullptr;
}

void get_status(Call& /*call*/, Class& klass, jint& result) {
  const Class::State state = klass.state;
  result = (state != Class::State::Loaded ? JVMTI_CLASS_STATUS_VERIFIED | JVMTI_CLASS_STATUS_PREPARED : 0) |
           (state == Class::State::Initialized ? JVMTI_CLASS_STATUS_INITIALIZED : 0) |
           (state == Class::State::Failed ? JVMTI_CLASS_STATUS_ERROR : 0);
  if (klass.file == nullptr) result = klass.is_array() ? JVMTI_CLASS_STATUS_ARRAY : JVMTI_CLASS_STATUS_PRIMITIVE;
}

const classfile::ClassFile& latest_file(const Class& klass) {
  require(klass.file != nullptr, JVMTI_ERROR_ABSENT_INFORMATION);
  return *klass.latest_edition.load()->file;
}

void get_source_file(Call& /*call*/, Class& klass, char*& result) {
  const std::string_view name = latest_file(klass).source_file;
  require(!name.empty(), JVMTI_ERROR_ABSENT_INFORMATION);
  result = copy_text(name);
}

void get_source_debug_extension(Call& /*call*/, Class& klass, char*& result) {
  const classfile::ClassFile& file = latest_file(klass);
  const std::optional<classfile::Bytes> text = file.attributes.find(file.pool, "SourceDebugExtension");
  require(text.has_value(), JVMTI_ERROR_ABSENT_INFORMATION);
  result = copy_text({reinterpret_cast<const char*>(text->data()), text->size()});
}

void get_version(Call& /*call*/, Class& klass, jint& minor, jint& major) {
  minor = latest_file(klass).minor_version;
  major = latest_file(klass).major_version;
}

void get_constant_pool(Call& /*call*/, Class& klass, jint& entries, jint& size, unsigned char*& bytes) {
  const classfile::ClassFile& file = latest_file(klass);
  entries = static_cast<jint>(file.pool.size());
  copy_list(file.pool_bytes, size, bytes);
}

void get_modifiers(Call& /*call*/, Class& klass, jint& result) {
  result = jdk::modifiers_of(klass) | (klass.access & classfile::kSuper);
}

void require_prepared(const Class& klass) {
  require(klass.state != Class::State::Loaded, JVMTI_ERROR_CLASS_NOT_PREPARED);
}

void get_methods(Call& /*call*/, Class& klass, jint& count, jmethodID*& result) {
  require_prepared(klass);
  copy_list(klass.methods, count, result, [](Method& method) { return jni::id_of(method); });
}

void get_fields(Call& /*call*/, Class& klass, jint& count, jfieldID*& result) {
  require_prepared(klass);
  copy_list(klass.fields, count, result, [](Field& field) { return jni::id_of(field); });
}

void get_interfaces(Call& call, Class& klass, jint& count, jclass*& result) {
  require_prepared(klass);
  copy_classes(call, klass.is_array() ? std::vector<Class*>() : klass.interfaces, count, result);
}

void is_interface(Call& /*call*/, Class& klass, jboolean& result) { result = klass.is_interface(); }

void is_array(Call& /*call*/, Class& klass, jboolean& result) { result = klass.is_array(); }

void get_loader(Call& call, Class& klass, jobject& result) { result = call.local(klass.loader->object()); }

void get_modules(Call& call, jint& count, jobject*& result) {
  copy_list(module_objects(), count, result, [&](Object* module) { return call.local(module); });
}

void get_named_module(Call& call, Object* loader, const char& package, jobject& result) {
  const Module& module = module_for(Loader::of(loader), &package);
  result = call.local(module.is_named() ? module.object : nullptr);
}

void add_to_system_path(Call& call, const char& path) {
  Object* const loader = Loader::system().object();
  Method* const append = lookup_method(loader->klass(), "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
  require(append != nullptr, JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED);
  vm::call(call.thread, *append, loader, new_string(call.thread, &path));
}

void add_to_boot_path(Environment& /*env*/, const char& path) {
  require(static_cast<bool>(append_to_boot_class_path(&path)), JVMTI_ERROR_ILLEGAL_ARGUMENT);
}

}  // namespace

void add_class_functions(FunctionTable& table) {
  table.GetLoadedClasses = entry<get_loaded_classes>;
  table.GetClassLoaderClasses = entry<get_classes_of_loader>;
  table.GetClassSignature = entry<get_signature>;
  table.GetClassStatus = entry<get_status>;
  table.GetSourceFileName = entry<get_source_file>;
  table.GetSourceDebugExtension = entry<get_source_debug_extension>;
  table.GetClassVersionNumbers = entry<get_version>;
  table.GetConstantPool = entry<get_constant_pool>;
  table.GetClassModifiers = entry<get_modifiers>;
  table.GetClassMethods = entry<get_methods>;
  table.GetClassFields = entry<get_fields>;
  table.GetImplementedInterfaces = entry<get_interfaces>;
  table.IsInterface = entry<is_interface>;
  table.IsArrayClass = entry<is_array>;
  table.GetClassLoader = entry<get_loader>;
  table.GetAllModules = entry<get_modules>;
  table.GetNamedModule = entry<get_named_module>;
  table.AddToSystemClassLoaderSearch = entry<add_to_system_path>;
  table.AddToBootstrapClassLoaderSearch = entry<add_to_boot_path>;
}

}  // namespace craton::vm::agents
