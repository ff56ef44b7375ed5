#pragma once

#include <string_view>

#include "vm/runtime/class.hpp"

// The VM's calls into the class library, whose form may differ between releases.
namespace craton::vm::jdk {

// An invokedynamic or a dynamic constant, with its parts resolved.
struct DynamicSite {
  Class& holder;
  uint16_t pool_index;
  Object* bootstrap_method;
  Array* bootstrap_arguments;
  Object* name;
  Object* type;  // A MethodType for a call, a Class for a constant.
};

// Returns the MemberName to call, and leaves its last argument in the box.
Object* link_call_site(Thread& thread, const DynamicSite& site, Array* appendix_box);
Object* link_constant(Thread& thread, const DynamicSite& site);

// Looks in the libraries that a loader has loaded, for a native method of one of its classes. Null if none has the
// symbol.
void* find_in_loaded_libraries(Thread& thread, Object* loader, const Method& method, std::string_view symbol);

// The `main` that this release's launcher would call, which need not be static nor take arguments. It comes as a
// java.lang.reflect.Method. Null if there is none, or if the release knows only `static void main(String[])`.
Object* find_reflected_main(Thread& thread, Class& klass);

// A ByteBuffer over memory that it does not own.
Object* new_direct_buffer(Thread& thread, void* address, int32_t capacity);

void register_finalizer(Thread& thread, Object* object);

}  // namespace craton::vm::jdk
