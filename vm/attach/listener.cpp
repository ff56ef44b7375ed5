// The socket /tmp/.java_pidPID. A request is a version, an operation and three arguments, each ending in a zero byte.
// The reply is a status on a line of its own, and then text.
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <thread>
#include <vector>

#include "support/file.hpp"
#include "support/log.hpp"
#include "vm/attach/attach.hpp"
#include "vm/jdk/java_threads.hpp"
#include "vm/lifecycle/threads.hpp"
#include "vm/lifecycle/transient_files.hpp"
#include "vm/runtime/options.hpp"
#include "vm/threads/safepoint.hpp"

namespace craton::vm::attach {
namespace {

constexpr Logger kLog{"vm.attach"};

constexpr ptrdiff_t kWordsInRequest = 5;
constexpr size_t kLongestRequest = size_t{64} << 10;
constexpr timeval kPatience = {.tv_sec = 10, .tv_usec = 0};  // With a tool that has gone quiet.

// Only the signal dispatcher uses it.
int listening_socket = -1;

std::string socket_path() { return fmt::format("{}/.java_pid{}", P_tmpdir, getpid()); }

bool is_own_file(const std::string& path) {
  struct stat status;
  return lstat(path.c_str(), &status) == 0 && status.st_uid == geteuid();
}

// A tool takes the socket's name as the sign that it may connect, so that comes last.
File open_socket() {
  constexpr int kBacklog = 5;
  const std::string early_path = socket_path() + ".tmp";
  sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
  early_path.copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(early_path.c_str());
  File made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (made && bind(made.descriptor(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      chmod(early_path.c_str(), 0600) == 0 && chown(early_path.c_str(), geteuid(), getegid()) == 0 &&
      listen(made.descriptor(), kBacklog) == 0 && rename(early_path.c_str(), socket_path().c_str()) == 0) {
    return made;
  }
  kLog.log(LogLevel::Warn, "cannot listen at {}: {}", socket_path(), std::generic_category().message(errno));
  unlink(early_path.c_str());
  return File(-1);
}

// Empty if it is not a whole request from the VM's own user.
std::vector<std::string> read_request(const File& peer) {
  ucred who = {};
  socklen_t size = sizeof who;
  if (getsockopt(peer.descriptor(), SOL_SOCKET, SO_PEERCRED, &who, &size) != 0 || who.uid != geteuid()) return {};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(peer.descriptor(), SOL_SOCKET, option, &kPatience, sizeof kPatience);
  std::string bytes;
  while (std::ranges::count(bytes, '\0') < kWordsInRequest) {
    std::array<char, 1024> buffer;
    const ssize_t count = TEMP_FAILURE_RETRY(read(peer.descriptor(), buffer.data(), buffer.size()));
    if (count <= 0 || bytes.size() > kLongestRequest) return {};
    bytes.append(buffer.data(), count);
  }
  std::vector<std::string> words;
  for (size_t at = 0; std::ssize(words) < kWordsInRequest; at += words.back().size() + 1)
    words.emplace_back(&bytes[at]);
  return words;
}

void write_reply(const File& peer, std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(peer.descriptor(), text.data(), text.size(), MSG_NOSIGNAL));
    if (count <= 0) return;
    text.remove_prefix(count);
  }
}

// In a safe region.
void answer(Thread& thread, const File& peer) try {
  const std::vector<std::string> words = read_request(peer);
  if (words.empty()) return;
  if (words[0] != "1") return write_reply(peer, "101\n");  // The protocol's code for another version.
  const Reply reply = [&] {
    const JavaRegion region(thread);
    return perform(thread, std::span(words).subspan(1));
  }();
  write_reply(peer, (reply.is_success ? "0\n" : "-1\n") + reply.text);
} catch (const std::exception& error) {
  kLog.log(LogLevel::Warn, "a tool's request has failed: {}", error.what());
}

// It ends when the socket is shut down.
void serve(const File& listener) {
  Thread* const thread = attach_current_thread("Attach Listener", jdk::system_thread_group(), true);
  if (thread == nullptr) return;
  {
    const SafeRegion region(*thread);
    for (;;) {
      const File peer(accept4(listener.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
      if (!peer && errno == EINVAL) break;
      peer ? answer(*thread, peer) : std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  detach_current_thread(*thread);
}

}  // namespace

void remove_stale_socket() { unlink(socket_path().c_str()); }

// A cleaner of /tmp may have removed the socket of an earlier time.
bool start_listening_if_asked() {
  const std::string request = fmt::format(".attach_pid{}", getpid());
  if (options().disable_attach || (!is_own_file(request) && !is_own_file(P_tmpdir "/" + request))) return false;
  if (is_own_file(socket_path())) return true;
  File listener = open_socket();
  if (!listener) return true;
  if (listening_socket < 0) {
    remove_at_end(socket_path());
  } else {
    const File earlier(listening_socket);
    shutdown(earlier.descriptor(), SHUT_RDWR);
  }
  listening_socket = fcntl(listener.descriptor(), F_DUPFD_CLOEXEC, 0);
  std::thread([listener = std::move(listener)] { serve(listener); }).detach();
  return true;
}

}  // namespace craton::vm::attach
