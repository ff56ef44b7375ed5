#pragma once

#include <atomic>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace craton {

// A folder of compiled code, which any number of threads and processes may share. Nothing in it can fail: an entry that
// cannot be read is missing, and one that cannot be written is dropped.
class DiskCache {
 public:
  // A hash of all that decides an entry's contents, as 32 hexadecimal digits.
  class Key {
   public:
    explicit Key(std::initializer_list<std::string_view> parts);

    const std::string& text() const { return text_; }

   private:
    std::string text_;
  };

  // The one that the environment asks for, as it was at the first call. It is never destroyed.
  static DiskCache& of_user();

  // The first store creates the folder. With an empty name or no room, it keeps nothing.
  DiskCache(std::string folder, uint64_t most_bytes);

  bool is_enabled() const { return !folder_.empty() && most_bytes_ > 0; }
  std::optional<std::string> find(const Key& key) const;
  // Makes room by removing the entries that have gone unused for longest.
  void store(const Key& key, std::string_view contents);

 private:
  std::string path_of(const Key& key) const;
  void trim() const;

  const std::string folder_;
  const uint64_t most_bytes_;
  std::atomic<uint64_t> bytes_since_trim_;
};

}  // namespace craton
