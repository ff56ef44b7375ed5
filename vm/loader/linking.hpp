#pragma once

#include "vm/runtime/calls.hpp"

namespace craton::vm {

// Throws VerifyError, or what loading the classes that it names throws.
void verify(Thread& thread, const Edition& edition);
// Verifies and prepares a class and its supertypes (JVMS 5.4).
void link(Thread& thread, Class& klass);

// The slow path of `initialize`.
void run_initialization(Thread& thread, Class& klass);

}  // namespace craton::vm
