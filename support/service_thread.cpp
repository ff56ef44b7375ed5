#include "support/service_thread.hpp"

#include <pthread.h>

#include <csignal>
#include <future>
#include <memory>
#include <system_error>
#include <thread>

#include "support/floating_point.hpp"

namespace craton {
namespace {

// A new thread inherits its mask. A fault that is blocked kills the process, and one on a resident array is routine.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void start_service_thread(const char* name, std::function<void()> work) try {
  const SignalsBlocked blocked;
  std::thread([name, work = std::move(work)] {
    pthread_setname_np(pthread_self(), name);
    kJavaFloatingPoint.apply();
    work();
  }).detach();
} catch (const std::bad_alloc&) {
  throw std::system_error(std::make_error_code(std::errc::not_enough_memory));
}

void await_until(Deadline deadline, const char* thread_name, const std::function<void()>& work) {
  try {
    const auto task = std::make_shared<std::packaged_task<void()>>(work);
    const std::future<void> done = task->get_future();
    start_service_thread(thread_name, [task] { (*task)(); });
    done.wait_until(deadline);
  } catch (const std::exception&) {
    work();
  }
}

}  // namespace craton
