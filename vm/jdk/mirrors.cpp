#include "vm/jdk/mirrors.hpp"

#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/jdk/strings.hpp"

namespace craton::vm::jdk {
namespace {

constinit const KnownField<Object*> kClassName{"java/lang/Class", "name"};
constinit const KnownField<char16_t> kModifiers{"java/lang/Class", "modifiers"};
constinit const KnownField<bool> kIsPrimitive{"java/lang/Class", "primitive"};
constinit const KnownField<Object*> kProtectionDomain{"java/lang/Class", "protectionDomain"};

}  // namespace

bool entry_names(const Class& holder, uint16_t index, const Class& klass) {
  return index != 0 && holder.pool().class_name(index) == klass.file->name;
}

const classfile::InnerClass* own_inner_entry(const Class& klass) {
  if (klass.file == nullptr) return nullptr;
  for (const classfile::InnerClass& entry : klass.file->inner_classes) {
    if (entry_names(klass, entry.inner_class, klass)) return &entry;
  }
  return nullptr;
}

int32_t modifiers_of(Class& klass) {
  using namespace classfile;
  if (klass.is_primitive()) return kPublic | kFinal | kAbstract;
  if (klass.is_array()) {
    return (modifiers_of(klass.bottom_class()) & (kPublic | kPrivate | kProtected)) | kFinal | kAbstract;
  }
  const classfile::InnerClass* entry = own_inner_entry(klass);
  return (entry != nullptr ? entry->access : klass.access) & ~(kSuper | kModule);
}

Object* name_of(Thread& thread, Class& klass) {
  Object* name = kClassName.get(klass.mirror);
  if (name == nullptr) {
    name = intern(thread, klass.java_name());
    kClassName.set(klass.mirror, name);
  }
  return name;
}

void complete_mirror(Class& klass) {
  if (!since(25)) return;
  kModifiers.set(klass.mirror, static_cast<char16_t>(modifiers_of(klass)));
  kIsPrimitive.set(klass.mirror, klass.is_primitive());
  kProtectionDomain.set(klass.mirror, klass.protection_domain);
}

}  // namespace craton::vm::jdk
