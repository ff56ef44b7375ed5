#pragma once

#include <cstdint>

#include "vm/runtime/class.hpp"

// What a mirror, the java.lang.Class object of a class, shows of it.
namespace craton::vm::jdk {

// As Class.getName returns it: interned, and remembered in the mirror.
Object* name_of(Thread& thread, Class& klass);

// As Class.getModifiers returns them.
int32_t modifiers_of(Class& klass);

// Fills in what a new mirror holds in fields, in the releases that do not ask for it through natives.
void complete_mirror(Class& klass);

// Whether an entry of the holder's constant pool, or 0 for none, has the name of that class.
bool entry_names(const Class& holder, uint16_t index, const Class& klass);
// What a class's InnerClasses attribute says of the class itself.
const classfile::InnerClass* own_inner_entry(const Class& klass);

}  // namespace craton::vm::jdk
