#include "tests/harness/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <system_error>
#include <thread>

#include "tests/harness/paths.hpp"

namespace craton::harness {
namespace {

// A standard stream held in memory. Unlike a pipe it never fills, so nobody has to drain it while the program runs.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = "") : fd_(memfd_create("stream", MFD_CLOEXEC)) {
    if (fd_ < 0 || pwrite(fd_, contents.data(), contents.size(), 0) != std::ssize(contents)) fail();
    fcntl(fd_, F_SETFL, O_APPEND);  // Writes from several threads or processes must not overwrite each other.
  }
  ~MemoryFile() { close(fd_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  int fd() const { return fd_; }

  std::string contents() const {
    struct stat status{};
    if (fstat(fd_, &status) != 0) fail();
    std::string text(status.st_size, '\0');
    if (pread(fd_, text.data(), text.size(), 0) != std::ssize(text)) fail();
    return text;
  }

 private:
  [[noreturn]] static void fail() { throw std::system_error(errno, std::generic_category(), "a program's stream"); }

  int fd_;
};

bool steers_a_jvm(std::string_view name) {
  constexpr std::array<std::string_view, 9> kPrefixes = {
      "CLASSPATH", "JAVA_TOOL_OPTIONS",    "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CRATONVM_LOG",
      "RUST_LOG",  "CRATONVM_CUDA_DRIVER", "CRATONVM_CACHE_",  "CUDA_SIM_"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

std::vector<std::string> environment_with(Environment variables) {
  variables.emplace("LC_ALL", "C.UTF-8");
  variables.emplace("JAVA_HOME", java_home());
  if (!variables.contains("CRATONVM_CACHE_DIR")) variables.emplace("CRATONVM_CACHE_SIZE", "0");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::string_view text = *entry;
    size_t equals = text.find('=');
    if (!steers_a_jvm(text) || text.starts_with("CRATONVM_VERIFY_IR="))
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](const std::string& s) { return const_cast<char*>(s.c_str()); });
  return pointers;
}

pid_t spawn(const Command& command, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int target = 0; int fd : streams) posix_spawn_file_actions_adddup2(&actions, fd, target++);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

  pid_t pid = 0;
  int error = posix_spawnp(&pid, command.args.at(0).c_str(), &actions, nullptr, null_terminated(command.args).data(),
                           null_terminated(environment_with(command.env)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + command.args[0]);
  return pid;
}

// Returns whether the program ended by itself. It stays unreaped, so its id cannot be reused before the kill.
bool await_or_kill(pid_t pid, std::chrono::seconds timeout) {
  bool in_time = true;
  std::jthread watchdog([&](const std::stop_token& ended) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    in_time = std::condition_variable_any().wait_for(lock, ended, timeout, [&] { return ended.stop_requested(); });
    if (!in_time) kill(pid, SIGKILL);
  });
  siginfo_t info{};
  while (waitid(P_PID, pid, &info, WEXITED | WNOWAIT) != 0 && errno == EINTR) {
  }
  watchdog.request_stop();
  watchdog.join();
  return in_time;
}

std::string_view tail(std::string_view text) {
  constexpr size_t kShownBytes = 4000;
  return text.substr(text.size() - std::min(text.size(), kShownBytes));
}

}  // namespace

std::string Outcome::describe() const {
  return fmt::format("{}\n--- stdout\n{}--- stderr\n{}",
                     timed_out ? "timed out" : fmt::format("exit status {}", status), tail(out), tail(err));
}

Outcome run(const Command& command) {
  MemoryFile in(command.input);
  MemoryFile out;
  MemoryFile err;
  auto start = std::chrono::steady_clock::now();
  pid_t pid = spawn(command, {in.fd(), out.fd(), err.fd()});
  bool in_time = await_or_kill(pid, std::chrono::seconds(command.timeout_seconds));
  std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  int status = 0;
  rusage usage{};
  wait4(pid, &status, 0, &usage);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .timed_out = !in_time,
          .out = out.contents(),
          .err = err.contents(),
          .seconds = elapsed.count(),
          .peak_resident_bytes = static_cast<size_t>(usage.ru_maxrss) * 1024};
}

}  // namespace craton::harness
