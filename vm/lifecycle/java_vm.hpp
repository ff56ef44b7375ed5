#pragma once

#include <jni.h>

// The JavaVM interface, through which native code attaches and detaches threads and ends the VM.
namespace craton::vm::jni {

JavaVM* java_vm();
// Whether DestroyJavaVM has ended the VM.
bool vm_is_destroyed();

}  // namespace craton::vm::jni
