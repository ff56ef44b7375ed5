#pragma once

#include <string>
#include <string_view>
#include <vector>

// Each of these throws a std::exception that names the file when it fails, which fails the test.
namespace craton::harness {

std::string read_file(const std::string& path);

// Creates the folders above `path` too.
void write_file(const std::string& path, std::string_view contents);

// The sorted paths of the entries of `folder` whose names end in `suffix`. A missing folder has none.
std::vector<std::string> list_files(const std::string& folder, std::string_view suffix = "");

// A fresh folder, removed with all that it holds.
class TempDir {
 public:
  TempDir();
  ~TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return (path_ + "/").append(name); }

 private:
  std::string path_;
};

}  // namespace craton::harness
