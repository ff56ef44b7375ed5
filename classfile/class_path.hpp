#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.hpp"

struct zip;

namespace craton::classfile {

// The most that a class file or a jar's entry may hold, once inflated.
inline constexpr size_t kMaxEntrySize = size_t{64} << 20;

// An open jar. It may have something else, such as a shell script, in front. Safe from any thread.
class Jar {
 public:
  static Result<std::unique_ptr<Jar>> open(const std::string& path);
  ~Jar();

  // The contents of an entry, or nothing if the jar has none of that name.
  Result<std::optional<std::vector<uint8_t>>> read(const std::string& entry) const;
  std::vector<std::string> entries() const;

 private:
  Jar(std::string path, zip* archive) : path_(std::move(path)), archive_(archive) {}

  std::string path_;
  zip* archive_;
  mutable std::mutex mutex_;
};

struct FoundClass {
  std::vector<uint8_t> bytes;
  std::string source;  // The folder or the jar, as it was appended.
};

// Folders and jars, searched in order. Any threads may find classes, but not while one appends.
class ClassPath {
 public:
  // Fails for a file that is not a jar. A path that does not exist is, as for `java`, an empty folder.
  Result<void> append(const std::string& path);

  // `class_name` has slashes, and is in modified UTF-8.
  Result<std::optional<FoundClass>> find(std::string_view class_name) const;

 private:
  struct Element {
    std::string path;
    std::unique_ptr<Jar> jar;  // Null for a folder.
  };

  std::vector<Element> elements_;
};

}  // namespace craton::classfile
