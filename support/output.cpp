#include "support/output.hpp"

#include <pthread.h>

#include <cerrno>
#include <csignal>

namespace craton {

bool write_text(std::FILE* stream, std::string_view text) noexcept {
  sigset_t fatal;
  sigset_t before;
  sigemptyset(&fatal);
  sigaddset(&fatal, SIGPIPE);
  sigaddset(&fatal, SIGXFSZ);
  pthread_sigmask(SIG_BLOCK, &fatal, &before);
  const bool is_written = std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
  const int error = errno;
  if (!is_written && (error == EPIPE || error == EFBIG)) {
    const timespec at_once{};
    sigtimedwait(&fatal, nullptr, &at_once);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  errno = error;
  return is_written;
}

}  // namespace craton
