#pragma once

namespace craton::vm::jdk {

// Native code for small, hot methods of the class library, with exactly the results of their bytecode.
void register_intrinsics();

}  // namespace craton::vm::jdk
