#include "support/fault_handler.hpp"

#include <pthread.h>
#include <ucontext.h>

namespace craton {

void FaultHandler::install() {
  struct sigaction current = {};
  sigaction(number_, nullptr, &current);
  if (current.sa_sigaction == function_) return;
  next_ = new struct sigaction(current);  // The one before may still be in use.
  struct sigaction ours = {};
  ours.sa_sigaction = function_;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  sigfillset(&ours.sa_mask);
  sigaction(number_, &ours, nullptr);
}

void FaultHandler::pass_on(siginfo_t* info, void* context) const {
  const struct sigaction& next = *next_;
  const bool was_sent = info->si_code <= 0;
  if (next.sa_handler == SIG_IGN && was_sent) return;
  const bool has_function = next.sa_handler != SIG_DFL && next.sa_handler != SIG_IGN;
  if (!has_function || (next.sa_flags & SA_RESETHAND) != 0) std::signal(number_, SIG_DFL);
  if (!has_function) {
    if (was_sent) raise(number_);  // A real fault repeats itself.
    return;
  }
  sigset_t mask = static_cast<ucontext_t*>(context)->uc_sigmask;
  sigorset(&mask, &mask, &next.sa_mask);
  if ((next.sa_flags & SA_NODEFER) == 0) sigaddset(&mask, number_);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  (next.sa_flags & SA_SIGINFO) != 0 ? next.sa_sigaction(number_, info, context) : next.sa_handler(number_);
}

}  // namespace craton
