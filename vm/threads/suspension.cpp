#include "vm/threads/suspension.hpp"

#include <condition_variable>
#include <mutex>

namespace craton::vm {
namespace {

std::mutex mutex;
auto& one_is_resumed = *new std::condition_variable;

}  // namespace

bool set_suspended(Thread& thread, bool is_suspended) {
  const std::scoped_lock lock(mutex);
  if (!is_suspended) one_is_resumed.notify_all();
  return thread.is_suspended.exchange(is_suspended) != is_suspended;
}

void await_resumption(const Thread& thread) {
  std::unique_lock lock(mutex);
  one_is_resumed.wait(lock, [&] { return !thread.is_suspended; });
}

}  // namespace craton::vm
