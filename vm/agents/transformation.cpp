// Agents change a class's bytes as it is loaded, redefined or retransformed.
#include <memory>

#include "vm/agents/events.hpp"
#include "vm/interpreter/linker.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/redefinition.hpp"

namespace craton::vm::agents {
namespace {

// Each environment of one kind gets what the one before it has made. Returns whether any has made something.
bool run_transformers(Thread& thread, bool of_retransforming, Loader& loader, const Class* redefined,
                      Definition& definition) {
  bool is_changed = false;
  post<jvmtiEventClassFileLoadHook>(thread, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, [&](const Call& call, auto callback) {
    if (call.env.retransforms != of_retransforming) return;
    const std::string name(definition.name);
    jint size = 0;
    unsigned char* bytes = nullptr;
    call_back(call, callback, redefined != nullptr ? call.local(*redefined) : nullptr, call.local(loader.object()),
              name.empty() ? nullptr : name.c_str(), call.local(definition.protection_domain),
              static_cast<jint>(definition.bytes.size()), definition.bytes.data(), &size, &bytes);
    if (bytes == nullptr) return;
    const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
    if (of_retransforming && !is_changed) definition.untransformed = std::move(definition.bytes);
    definition.bytes.assign(bytes, bytes + size);
    is_changed = true;
  });
  return is_changed;
}

jvmtiError error_for(RedefinitionFault fault) {
  switch (fault) {
    using enum RedefinitionFault;
    case Unmodifiable: return JVMTI_ERROR_UNMODIFIABLE_CLASS;
    case Malformed: return JVMTI_ERROR_INVALID_CLASS_FORMAT;
    case TooNew: return JVMTI_ERROR_UNSUPPORTED_VERSION;
    case FailsVerification: return JVMTI_ERROR_FAILS_VERIFICATION;
    case OtherName: return JVMTI_ERROR_NAMES_DONT_MATCH;
    case OtherSupertypes: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
    case OtherClassModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    case OtherClassAttribute: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    case OtherFields: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    case MethodAdded: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
    case MethodDeleted: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
    case OtherMethodModifiers: return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
  }
  return JVMTI_ERROR_INTERNAL;
}

// The classes change all at once, or not at all. The agent's handles keep them alive.
class Batch {
 public:
  explicit Batch(Thread& thread) : thread_(thread) {}

  void redefine(Class& klass, classfile::Bytes bytes) {
    Definition definition = begin(klass, bytes);
    run_transformers(thread_, false, *klass.loader, &klass, definition);
    finish(klass, std::move(definition));
  }

  // What the other transformers have made of it stays.
  void retransform(Class& klass) {
    require(is_modifiable(klass), JVMTI_ERROR_UNMODIFIABLE_CLASS);
    const Edition& latest = *klass.latest_edition;
    finish(klass, begin(klass, latest.untransformed.empty() ? latest.file->bytes : latest.untransformed));
  }

  void install() {
    const StoppedWorld world(thread_);
    for (auto& [klass, edition] : editions_) {
      clear_breakpoints(*klass);
      std::move(edition).install([](const Method& old) {
        if (field_returned_by(old) != nullptr) unlink_calls_of_getter(old);
      });
    }
  }

 private:
  static Definition begin(Class& klass, classfile::Bytes bytes) {
    require(is_modifiable(klass), JVMTI_ERROR_UNMODIFIABLE_CLASS);
    return {.bytes = {bytes.begin(), bytes.end()}, .name = klass.name, .protection_domain = klass.protection_domain};
  }

  void finish(Class& klass, Definition definition) {
    run_transformers(thread_, true, *klass.loader, &klass, definition);
    auto edition = NewEdition::make(thread_, klass, std::move(definition.bytes), std::move(definition.untransformed));
    if (!edition) fail(error_for(edition.error()));
    editions_.emplace_back(&klass, *std::move(edition));
  }

  Thread& thread_;
  std::vector<std::pair<Class*, NewEdition>> editions_;
};

void redefine_classes(Call& call, jint count, const jvmtiClassDefinition& first) {
  require(count >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  Batch batch(call.thread);
  for (const auto& [klass, size, bytes] : std::span(&first, count)) {
    require(bytes != nullptr, JVMTI_ERROR_NULL_POINTER);
    require(size >= 0, JVMTI_ERROR_INVALID_CLASS_FORMAT);
    batch.redefine(class_of(klass), {bytes, static_cast<size_t>(size)});
  }
  batch.install();
}

void retransform_classes(Call& call, jint count, const jclass& first) {
  require(count >= 0, JVMTI_ERROR_ILLEGAL_ARGUMENT);
  Batch batch(call.thread);
  for (jclass klass : std::span(&first, count)) batch.retransform(class_of(klass));
  batch.install();
}

void is_modifiable_class(Call& /*call*/, Class& klass, jboolean& result) { result = is_modifiable(klass); }

void set_native_prefixes(Environment& env, jint count, char** prefixes) {
  require(count == 0 || prefixes != nullptr, JVMTI_ERROR_NULL_POINTER);
  const std::scoped_lock lock(mutex);
  env.native_prefixes.assign(prefixes, prefixes + std::max(count, 0));
}

void set_native_prefix(Environment& env, const char* prefix) {
  set_native_prefixes(env, prefix != nullptr ? 1 : 0, const_cast<char**>(&prefix));
}

}  // namespace

bool transform_at_load(Thread& thread, Loader& loader, Definition& definition) {
  const bool is_changed = run_transformers(thread, false, loader, nullptr, definition);
  return run_transformers(thread, true, loader, nullptr, definition) || is_changed;
}

void add_transformation_functions(FunctionTable& table) {
  table.RedefineClasses = entry<redefine_classes>;
  table.RetransformClasses = entry<retransform_classes>;
  table.IsModifiableClass = entry<is_modifiable_class>;
  table.SetNativeMethodPrefix = entry<set_native_prefix>;
  table.SetNativeMethodPrefixes = entry<set_native_prefixes>;
}

}  // namespace craton::vm::agents
