// The file /tmp/hsperfdata_USER/PID. Only constants are published: what the VM is, and how it was started.
#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <csignal>
#include <filesystem>

#include "support/file.hpp"
#include "vm/attach/attach.hpp"
#include "vm/heap/pages.hpp"
#include "vm/jdk/properties.hpp"
#include "vm/lifecycle/transient_files.hpp"
#include "vm/runtime/alignment.hpp"
#include "vm/runtime/options.hpp"

namespace craton::vm::attach {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolderPrefix = P_tmpdir "/hsperfdata_";

struct FileHeader {
  std::array<uint8_t, 4> magic = {0xCA, 0xFE, 0xC0, 0xC0};
  uint8_t is_little_endian = 1;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  uint8_t is_ready = 1;
  uint32_t used_bytes;
  uint32_t lost_bytes = 0;
  uint64_t time_of_change = 0;
  uint32_t first_entry = sizeof(FileHeader);
  uint32_t entries;
};

// That of a constant string. The offsets are from its own start.
struct EntryHeader {
  uint32_t bytes;
  uint32_t name_offset = sizeof(EntryHeader);
  uint32_t value_length;
  char type = 'B';
  uint8_t is_supported = 1;
  uint8_t units = 5;
  uint8_t variability = 1;
  uint32_t value_offset;
};

template <typename Header>
std::string bytes_of(const Header& header) {
  return {reinterpret_cast<const char*>(&header), sizeof header};
}

std::string make_file() {
  const auto property = [](std::string_view key) { return jdk::initial_property(key).value_or(""); };
  const jdk::Property counters[] = {
      {"sun.rt.javaCommand", property("sun.java.command")},
      {"java.rt.vmArgs", jdk::joined_vm_arguments()},
      {"java.rt.vmFlags", ""},
      {"sun.rt.jvmCapabilities", options().disable_attach ? "00" : "10"},
      {"java.property.java.vm.name", "cratonvm"},
      {"java.property.java.vm.version", property("java.vm.version")},
  };
  std::string entries;
  for (const auto& [name, value] : counters) {
    const auto value_offset = static_cast<uint32_t>(sizeof(EntryHeader) + name.size() + 1);
    const auto length = static_cast<uint32_t>(value.size() + 1);
    const auto bytes = static_cast<uint32_t>(align_up(value_offset + length, 8));
    std::string entry = bytes_of(EntryHeader{.bytes = bytes, .value_length = length, .value_offset = value_offset});
    entry.append(name).append(1, '\0').append(value).resize(bytes);
    entries += entry;
  }
  const auto used = static_cast<uint32_t>(sizeof(FileHeader) + entries.size());
  std::string file = bytes_of(FileHeader{.used_bytes = used, .entries = std::size(counters)}) + entries;
  file.resize(align_up(used, kPageSize));
  return file;
}

// A VM locks its file, since one in another container may share the folder and have the same ID.
File open_and_lock(const File& folder, const std::string& name, int flags) {
  File file(openat(folder.descriptor(), name.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC | flags, 0600));
  return file && flock(file.descriptor(), LOCK_EX | LOCK_NB) == 0 ? std::move(file) : File(-1);
}

// Those of VMs that were killed.
void remove_stale_files(const File& folder, const std::string& path) {
  std::error_code error;
  for (fs::directory_iterator each(path, error); !error && each != fs::directory_iterator(); each.increment(error)) {
    const std::string name = each->path().filename();
    int pid = 0;
    if (std::from_chars(name.data(), name.data() + name.size(), pid).ptr != name.data() + name.size()) continue;
    if (pid > 0 && kill(pid, 0) != 0 && errno == ESRCH && open_and_lock(folder, name, 0))
      unlinkat(folder.descriptor(), name.c_str(), 0);
  }
}

}  // namespace

void publish_counters() {
  std::array<char, 4096> buffer;
  passwd entry;
  passwd* user = nullptr;
  if (getpwuid_r(geteuid(), &entry, buffer.data(), buffer.size(), &user) != 0 || user == nullptr) return;
  const std::string path = fmt::format("{}{}", kFolderPrefix, user->pw_name);
  mkdir(path.c_str(), 0755);
  const File folder(open(path.c_str(), O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status;
  // Another user may have made it.
  if (!folder || fstat(folder.descriptor(), &status) != 0 || status.st_uid != geteuid() || (status.st_mode & 022) != 0)
    return;
  remove_stale_files(folder, path);

  const std::string name = std::to_string(getpid());
  File file = open_and_lock(folder, name, O_CREAT);
  if (!file) return;
  remove_at_end(fmt::format("{}/{}", path, name));
  const std::string bytes = make_file();
  if (file.write_all(bytes) && ftruncate(file.descriptor(), std::ssize(bytes)) == 0) file.keep_open();
}

std::span<std::byte> map_counters_of(int pid) {
  std::error_code error;
  for (fs::directory_iterator each(P_tmpdir, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    if (!each->path().native().starts_with(kFolderPrefix)) continue;
    const fs::path path = each->path() / std::to_string(pid != 0 ? pid : getpid());
    const File file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK));
    struct stat status;
    if (!file || fstat(file.descriptor(), &status) != 0 || status.st_size > INT32_MAX) continue;
    void* const memory = mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
    if (memory != MAP_FAILED) return {static_cast<std::byte*>(memory), static_cast<size_t>(status.st_size)};
  }
  return {};
}

}  // namespace craton::vm::attach
