#pragma once

#include <string>

#include "vm/runtime/thread.hpp"

namespace craton::vm::jdk::management {

// The stacks and locks of the threads that are on an OS thread, and any deadlock, in the form that tools read. It is in
// standard UTF-8. It allocates no object, so it works when the program is out of memory.
std::string dump_threads_as_text(Thread& self, bool with_synchronizers);

}  // namespace craton::vm::jdk::management
