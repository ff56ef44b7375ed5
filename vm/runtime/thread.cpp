#include "vm/runtime/thread.hpp"

namespace craton::vm {
namespace {

thread_local Thread* current_thread = nullptr;

}  // namespace

Thread* Thread::current() { return current_thread; }
void Thread::set_current(Thread* thread) { current_thread = thread; }

}  // namespace craton::vm
