#include "offload-cache/gpu/resident/file_watch.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fstream>
#include <future>
#include <map>
#include <mutex>
#include <sstream>
#include <system_error>

namespace craton::offload {
namespace {

constexpr size_t kMostWatches = 256;

// On a network or an overlay, a writer may go through another inode than the one that we watch. The pages of a file in
// memory can stay pinned for a device after they are unmapped.
constexpr int64_t kLocalDisks[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, F2FS_SUPER_MAGIC};

using Inode = std::pair<dev_t, ino_t>;

struct MappedFile {
  Inode inode;
  std::string path;
};

std::optional<MappedFile> find_shared_file(std::span<const std::byte> mapping) {
  const auto first = reinterpret_cast<uintptr_t>(mapping.data());
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    uintptr_t begin = 0;
    uintptr_t end = 0;
    char separator = 0;
    if (!(fields >> std::hex >> begin >> separator >> end) || end <= first) continue;
    std::string permissions;
    uint64_t offset = 0;
    unsigned major = 0;
    unsigned minor = 0;
    MappedFile file;
    fields >> permissions >> offset >> major >> separator >> minor >> std::dec >> file.inode.second >> std::ws;
    if (!std::getline(fields, file.path) || permissions != "r--s" || first < begin || end - first < mapping.size())
      break;
    file.inode.first = makedev(major, minor);
    return file;
  }
  return std::nullopt;
}

// To close any descriptor of a file drops all the record locks that were taken through the same table of descriptors.
// So this is for a thread of its own, whose table goes with it. Returns the watch's descriptor, or -1.
int watch_under_lease(int inotify, const MappedFile& wanted) {
  // A host's signal handler would not find its descriptors here.
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  if (close_range(inotify + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0) return -1;
  const int found = open(wanted.path.c_str(), O_PATH | O_CLOEXEC);
  struct stat status{};
  struct statfs system{};
  if (fstat(found, &status) != 0 || !S_ISREG(status.st_mode) || Inode(status.st_dev, status.st_ino) != wanted.inode ||
      fstatfs(found, &system) != 0 || std::ranges::count(kLocalDisks, system.f_type) == 0) {
    return -1;
  }
  const std::string path = fmt::format("/proc/thread-self/fd/{}", found);
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  // A writer that comes meanwhile waits for the lease, and we get a signal. SIGIO would end the process.
  if (fcntl(file, F_SETSIG, SIGURG) != 0 || fcntl(file, F_SETLEASE, F_RDLCK) != 0) return -1;
  const int watch = inotify_add_watch(inotify, path.c_str(), IN_OPEN | IN_MODIFY | IN_ONESHOT);
  // A lease that has been broken may have run out, if this thread was held up for long.
  const bool has_held = fcntl(file, F_GETLEASE) == F_RDLCK;
  fcntl(file, F_SETLEASE, F_UNLCK);
  return has_held ? watch : -1;
}

// The system numbers watches upwards, so a descriptor stands for one stretch of silence.
class Watches {
 public:
  // A file has only one, since to set a second would open it.
  int find_or_add(const MappedFile& file) {
    const std::scoped_lock lock(mutex_);
    if (inotify_ < 0) inotify_ = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_ < 0) return -1;
    drop_those_that_heard();
    const auto known = std::ranges::find(silent_, file.inode, &decltype(silent_)::value_type::second);
    if (known != silent_.end()) return known->first;
    int watch = -1;
    if (silent_.size() < kMostWatches) watch = std::async(std::launch::async, watch_under_lease, inotify_, file).get();
    if (watch >= 0) silent_.emplace(watch, file.inode);
    return watch;
  }

  bool is_silent(int watch) {
    const std::scoped_lock lock(mutex_);
    drop_those_that_heard();
    return silent_.contains(watch);
  }

 private:
  // The events of a file have no name after them.
  void drop_those_that_heard() {
    inotify_event event{};
    while (read(inotify_, &event, sizeof event) == sizeof event) {
      if ((event.mask & IN_Q_OVERFLOW) != 0) silent_.clear();
      silent_.erase(event.wd);
    }
    if (errno != EAGAIN) silent_.clear();
  }

  std::mutex mutex_;
  int inotify_ = -1;
  std::map<int, Inode> silent_;
};
Watches& watches = *new Watches;

}  // namespace

std::optional<FileWatch> FileWatch::of(std::span<const std::byte> mapping) try {
  const std::optional<MappedFile> file = find_shared_file(mapping);
  const int descriptor = file ? watches.find_or_add(*file) : -1;
  return descriptor >= 0 ? std::optional(FileWatch(descriptor)) : std::nullopt;
} catch (const std::system_error&) {
  return std::nullopt;
} catch (const std::bad_alloc&) {
  return std::nullopt;
}

bool FileWatch::is_unchanged() const { return watches.is_silent(descriptor_); }

}  // namespace craton::offload
