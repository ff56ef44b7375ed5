#include "support/disk_cache.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <charconv>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <system_error>
#include <tuple>
#include <vector>

#include "support/file.hpp"
#include "support/log.hpp"

namespace craton {
namespace {

constexpr Logger kLog{"gpu.cache"};

constexpr uint64_t kDefaultBytes = uint64_t{256} << 20;
// Listing the folder takes long once it is full, so a process does that at its first store, and then each time that it
// has added this share of the limit.
constexpr uint64_t kTrimsPerLimit = 16;

// An entry is the file KEY.kernel: a hash of its key and its contents, and then those. It is written as
// KEY.kernel.RANDOM, and renamed. There is no fsync, since the hash finds what a crash has left undone.
constexpr std::string_view kSuffix = ".kernel";
constexpr size_t kHashDigits = 32;
constexpr time_t kSecondsToAbandonDraft = 3600;

std::string_view variable(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr ? value : "";
}

// It is absolute, since an embedding host may change its working folder.
std::string folder_of_user() {
  if (const std::string_view chosen = variable("CRATONVM_CACHE_DIR"); !chosen.empty()) {
    if (chosen.starts_with('/')) return std::string(chosen);
    const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), std::free);
    return here ? fmt::format("{}/{}", here.get(), chosen) : "";
  }
  if (const std::string_view xdg = variable("XDG_CACHE_HOME"); xdg.starts_with('/')) {
    return fmt::format("{}/cratonvm", xdg);
  }
  const std::string_view home = variable("HOME");
  return home.starts_with('/') ? fmt::format("{}/.cache/cratonvm", home) : "";
}

std::optional<uint64_t> parse_size(std::string_view text) {
  uint64_t number = 0;
  const auto [unit, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || text.end() - unit > 1) return std::nullopt;
  if (unit == text.end()) return number;
  const size_t power = std::string_view("kmgt").find(static_cast<char>(std::tolower(static_cast<uint8_t>(*unit))));
  if (power == std::string_view::npos) return std::nullopt;
  const size_t shift = 10 * (power + 1);
  return std::min(number, UINT64_MAX >> shift) << shift;
}

uint64_t limit_of_user() {
  const std::string_view text = variable("CRATONVM_CACHE_SIZE");
  const std::optional<uint64_t> bytes = text.empty() ? kDefaultBytes : parse_size(text);
  if (!bytes) kLog.log(LogLevel::Warn, "ignoring CRATONVM_CACHE_SIZE: '{}' is not a size such as 64m, 1g or 0", text);
  return bytes.value_or(kDefaultBytes);
}

// An entry is code that this process will run.
bool is_trusted(const struct stat& status) {
  return S_ISREG(status.st_mode) && (status.st_uid == geteuid() || status.st_uid == 0) &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string checksum(const DiskCache::Key& key, std::string_view contents) {
  return DiskCache::Key({key.text(), contents}).text();
}

// The folder may be one that the user keeps other things in.
bool is_entry_or_draft(std::string_view name) {
  return name.find_first_not_of("0123456789abcdef") == kHashDigits && name.substr(kHashDigits).starts_with(kSuffix);
}

void make_folders(const std::string& folder) {
  for (size_t end = 0; end != std::string::npos;) {
    end = folder.find('/', end + 1);
    mkdir(folder.substr(0, end).c_str(), S_IRWXU);
  }
}

}  // namespace

DiskCache::Key::Key(std::initializer_list<std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  hashes.reserve(parts.size());
  for (const std::string_view part : parts) hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  text_ = fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

DiskCache& DiskCache::of_user() {
  static auto* const cache = new DiskCache(folder_of_user(), limit_of_user());
  return *cache;
}

DiskCache::DiskCache(std::string folder, uint64_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes), bytes_since_trim_(most_bytes / kTrimsPerLimit) {}

std::string DiskCache::path_of(const Key& key) const { return fmt::format("{}/{}{}", folder_, key.text(), kSuffix); }

std::optional<std::string> DiskCache::find(const Key& key) const {
  if (!is_enabled()) return std::nullopt;
  const std::string path = path_of(key);
  const auto refuse = [&](std::string_view why) {
    kLog.log(LogLevel::Debug, "ignoring {}: {}", path, why);
    return std::nullopt;
  };
  const File file(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status{};
  if (file.descriptor() < 0 || fstat(file.descriptor(), &status) != 0) return std::nullopt;
  if (!is_trusted(status)) return refuse("it is not a file that only this user or root can have written");
  if (static_cast<uint64_t>(status.st_size) > most_bytes_) return refuse("it is larger than the cache");
  std::string sum(kHashDigits, '\0');
  std::string contents(std::max<size_t>(status.st_size, kHashDigits) - kHashDigits, '\0');
  if (!file.read_all(sum) || !file.read_all(contents) || sum != checksum(key, contents)) return refuse("it is damaged");
  futimens(file.descriptor(), nullptr);  // Many file systems keep no time of access.
  return contents;
}

void DiskCache::store(const Key& key, std::string_view contents) {
  if (!is_enabled() || kHashDigits + contents.size() > most_bytes_) return;
  const std::string bytes = checksum(key, contents).append(contents);
  make_folders(folder_);
  if (const std::error_code error = replace_file(path_of(key), bytes)) {
    return kLog.log(LogLevel::Info, "cannot keep a kernel in {}: {}", folder_, error.message());
  }
  bytes_since_trim_ += bytes.size();
  if (bytes_since_trim_ <= most_bytes_ / kTrimsPerLimit) return;
  bytes_since_trim_ = 0;
  trim();
}

// It takes no lock. Whoever is reading a file keeps it, and processes that trim at once pick the same ones.
void DiskCache::trim() const {
  struct Entry {
    std::pair<time_t, long> used;
    uint64_t bytes;
    std::string name;
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder_.c_str()), closedir);
  if (listing == nullptr) return;
  const int folder = dirfd(listing.get());
  std::vector<Entry> entries;
  uint64_t total = 0;
  while (const dirent* const item = readdir(listing.get())) {
    const std::string_view name = item->d_name;
    struct stat status{};
    if (!is_entry_or_draft(name) || fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    if (name.ends_with(kSuffix)) {
      const std::pair used = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
      entries.push_back({used, static_cast<uint64_t>(status.st_size), std::string(name)});
      total += status.st_size;
    } else if (status.st_mtim.tv_sec < std::time(nullptr) - kSecondsToAbandonDraft) {
      unlinkat(folder, item->d_name, 0);
    }
  }
  std::ranges::sort(entries, {}, &Entry::used);
  // This leaves room for what is stored until the next time.
  const uint64_t wanted = most_bytes_ - most_bytes_ / kTrimsPerLimit;
  for (const Entry& entry : entries) {
    if (total <= wanted) break;
    if (unlinkat(folder, entry.name.c_str(), 0) == 0 || errno == ENOENT) total -= entry.bytes;
  }
}

}  // namespace craton
