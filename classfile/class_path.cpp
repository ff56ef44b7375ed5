#include "classfile/class_path.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <zip.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <system_error>

#include "classfile/class_file.hpp"
#include "classfile/modified_utf8.hpp"
#include "classfile/names.hpp"

namespace craton::classfile {
namespace {

using Contents = std::optional<std::vector<uint8_t>>;

std::optional<uint64_t> size_of_regular_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return status.st_size;
}

Result<std::vector<uint8_t>> read_range(const std::string& path, uint64_t offset, size_t size) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file || std::fseek(file.get(), static_cast<long>(offset), SEEK_SET) != 0) {
    return Error{fmt::format("cannot read {}: {}", path, std::generic_category().message(errno))};
  }
  std::vector<uint8_t> bytes(size);
  if (size != 0 && std::fread(bytes.data(), size, 1, file.get()) != 1) return Error{"cannot read all of " + path};
  return bytes;
}

Error too_large(std::string_view what) {
  return {fmt::format("{} is larger than the limit of {} MiB", what, kMaxEntrySize >> 20)};
}

Result<Contents> read_file(const std::string& path) {
  const std::optional<uint64_t> size = size_of_regular_file(path);
  if (!size) return Contents();
  if (*size > kMaxEntrySize) return too_large(path);
  Result<std::vector<uint8_t>> bytes = read_range(path, 0, *size);
  if (!bytes) return bytes.error();
  return Contents(*std::move(bytes));
}

template <typename Number>
uint64_t little_endian(const char* at) {
  Number number;
  std::memcpy(&number, at, sizeof number);
  return number;
}

// libzip wants offsets to count from the start of its input, which they do not if a script was put in front. The
// record that ends an archive follows the directory and gives the directory's size and offset, so it gives the start.
Result<uint64_t> find_archive_start(const std::string& path, uint64_t file_size) {
  constexpr size_t kEndRecord = 22;
  constexpr size_t kZip64Records = 56 + 20;
  constexpr size_t kLongestComment = 65535;
  const uint64_t tail_start = file_size - std::min(file_size, kZip64Records + kEndRecord + kLongestComment);
  const Result<std::vector<uint8_t>> bytes = read_range(path, tail_start, file_size - tail_start);
  if (!bytes) return bytes.error();
  const std::string_view tail(reinterpret_cast<const char*>(bytes->data()), bytes->size());

  for (size_t end = tail.size(); end >= kEndRecord; --end) {
    const size_t at = end - kEndRecord;
    if (!tail.substr(at).starts_with("PK\5\6")) continue;
    const bool zip64 = at >= kZip64Records && tail.substr(at - kZip64Records).starts_with("PK\6\6");
    const size_t record = zip64 ? at - kZip64Records : at;
    const char* fields = &tail[record];
    const uint64_t size = zip64 ? little_endian<uint64_t>(fields + 40) : little_endian<uint32_t>(fields + 12);
    const uint64_t offset = zip64 ? little_endian<uint64_t>(fields + 48) : little_endian<uint32_t>(fields + 16);
    const uint64_t directory_end = tail_start + record;
    if (size <= directory_end && offset <= directory_end - size) return directory_end - size - offset;
  }
  return Error{fmt::format("{} is not a jar, or is cut short: it has no zip directory at its end", path)};
}

}  // namespace

Result<std::unique_ptr<Jar>> Jar::open(const std::string& path) {
  const std::optional<uint64_t> size = size_of_regular_file(path);
  if (!size) return Error{"there is no file " + path};
  const Result<uint64_t> start = find_archive_start(path, *size);
  if (!start) return start.error();

  zip_error_t error;
  zip_error_init(&error);
  const std::unique_ptr<zip_error_t, decltype(&zip_error_fini)> release(&error, zip_error_fini);
  zip_source_t* source = zip_source_file_create(path.c_str(), *start, 0, &error);
  if (zip* archive = source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr) {
    return std::unique_ptr<Jar>(new Jar(path, archive));
  }
  zip_source_free(source);
  return Error{fmt::format("{} is damaged: {}", path, zip_error_strerror(&error))};
}

Jar::~Jar() { zip_discard(archive_); }

Result<Contents> Jar::read(const std::string& entry) const {
  const std::scoped_lock lock(mutex_);
  zip_stat_t status;
  if (zip_stat(archive_, entry.c_str(), 0, &status) != 0) return Contents();
  if (status.size > kMaxEntrySize) return too_large(fmt::format("{} in {}", entry, path_));

  auto damaged = [&](const char* cause) { return Error{fmt::format("{} in {} is damaged: {}", entry, path_, cause)}; };
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive_, status.index, 0), zip_fclose);
  if (!file) return damaged(zip_strerror(archive_));
  // Asking for a byte too many finds an entry that understates its size, and makes libzip check the CRC.
  std::vector<uint8_t> bytes(status.size + 1);
  size_t filled = 0;
  while (filled < bytes.size()) {
    const zip_int64_t count = zip_fread(file.get(), &bytes[filled], bytes.size() - filled);
    if (count < 0) return damaged(zip_file_strerror(file.get()));
    if (count == 0) break;
    filled += count;
  }
  if (filled != status.size) return damaged("it is not of the size that the directory gives");
  bytes.pop_back();
  return Contents(std::move(bytes));
}

std::vector<std::string> Jar::entries() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive_, 0); ++index) {
    if (const char* name = zip_get_name(archive_, index, 0)) names.emplace_back(name);
  }
  return names;
}

Result<void> ClassPath::append(const std::string& path) {
  Element element{path.empty() ? "." : path, nullptr};
  if (size_of_regular_file(path)) {
    Result<std::unique_ptr<Jar>> jar = Jar::open(path);
    if (!jar) return jar.error();
    element.jar = *std::move(jar);
  }
  elements_.push_back(std::move(element));
  return {};
}

Result<std::optional<FoundClass>> ClassPath::find(std::string_view class_name) const {
  using Found = std::optional<FoundClass>;
  const std::string name = to_standard_utf8(class_name);
  // No legal name has a dot or starts with a slash, so none leads out of a folder.
  if (!matches(Grammar::ClassName, name, kJava17) || name.find('\0') != std::string::npos) return Found();
  const std::string entry = name + ".class";
  for (const Element& element : elements_) {
    Result<Contents> contents = element.jar ? element.jar->read(entry) : read_file(element.path + "/" + entry);
    if (!contents) return contents.error();
    if (*contents) return Found({**std::move(contents), element.path});
  }
  return Found();
}

}  // namespace craton::classfile
