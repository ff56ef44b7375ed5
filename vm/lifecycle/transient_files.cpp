#include "vm/lifecycle/transient_files.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

namespace craton::vm {
namespace {

std::mutex mutex;
auto& paths = *new std::vector<std::string>;
std::atomic<pid_t> owner = 0;  // A child that the host has forked leaves them alone.

}  // namespace

void remove_at_end(std::string path) {
  const std::scoped_lock lock(mutex);
  if (owner.exchange(getpid()) == 0) std::atexit(remove_transient_files);
  paths.push_back(std::move(path));
}

void remove_transient_files() {
  if (getpid() != owner) return;
  const std::scoped_lock lock(mutex);
  for (const std::string& path : std::exchange(paths, {})) unlink(path.c_str());
}

}  // namespace craton::vm
