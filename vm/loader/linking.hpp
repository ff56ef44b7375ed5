#pragma once

#include "vm/runtime/class.hpp"

namespace craton::vm {

// Verifies and prepares a class and its supertypes (JVMS 5.4).
void link(Thread& thread, Class& klass);

void run_initialization(Thread& thread, Class& klass);

// Links and initialises a class (JVMS 5.5). It returns early if this thread is already initialising it.
inline void initialize(Thread& thread, Class& klass) {
  if (!klass.is_initialized()) run_initialization(thread, klass);
}

}  // namespace craton::vm
