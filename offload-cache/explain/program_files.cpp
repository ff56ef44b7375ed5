#include "offload-cache/explain/program_files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <ranges>

#include "classfile/class_file.hpp"
#include "classfile/modified_utf8.hpp"

namespace craton::offload {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".class";

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, separator)) {
    if (!part.empty()) parts.emplace_back(part.begin(), part.end());
  }
  return parts;
}

// The value of Class-Path. A line that starts with a space continues the one before.
std::vector<std::string> named_by_manifest(const classfile::Jar& jar) {
  constexpr std::string_view kKey = "Class-Path: ";
  const auto bytes = jar.read("META-INF/MANIFEST.MF");
  if (!bytes || !*bytes) return {};
  std::string manifest((*bytes)->begin(), (*bytes)->end());
  std::erase(manifest, '\r');
  std::string value;
  for (const std::string& line : split(manifest, '\n')) {
    if (!value.empty() && !line.starts_with(' ')) break;
    if (!value.empty() || line.starts_with(kKey)) value += value.empty() ? line : line.substr(1);
  }
  return split(value.erase(0, kKey.size()), ' ');
}

class Finder {
 public:
  ProgramFiles files;

  Result<void> add_subject(const std::string& element) {
    std::error_code error;
    const fs::file_status status = fs::status(element, error);
    if (error) return Error{fmt::format("cannot read {}: {}", element, error.message())};
    if (element.ends_with(".java"))
      return Error{element + " is source code; compile it, and name the folder of classes"};
    if (fs::is_directory(status)) return add_folder(element);
    if (element.ends_with(kSuffix)) return add_class_file(element);
    const std::unique_ptr<classfile::Jar> jar = CRATON_TRY_VALUE(classfile::Jar::open(element));
    for (const std::string& entry : jar->entries()) add_entry(entry);
    return append(element);
  }

  // As for `java`, a library that cannot be read is passed over.
  void add_libraries(const std::vector<std::string>& elements) {
    for (const std::string& element : elements) static_cast<void>(append(element));
    for (size_t read = 0; read < appended_.size();) {  // It grows meanwhile.
      const fs::path referrer = appended_[read++];
      const Result<std::unique_ptr<classfile::Jar>> jar = classfile::Jar::open(referrer);
      if (!jar) continue;
      for (const std::string& name : named_by_manifest(**jar)) static_cast<void>(append(referrer.parent_path() / name));
    }
  }

 private:
  Result<void> append(const std::string& element) {
    std::error_code error;
    const fs::path real = fs::canonical(element, error);
    if (error || std::ranges::count(appended_, real) > 0) return {};
    appended_.push_back(real);
    return files.path.append(real);
  }

  void add_entry(std::string_view entry) {
    if (!entry.ends_with(kSuffix) || entry.starts_with("META-INF/") || entry.ends_with("module-info.class")) return;
    files.classes.insert(classfile::to_modified_utf8(entry.substr(0, entry.size() - kSuffix.size())));
  }

  Result<void> add_folder(const fs::path& folder) try {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_directory()) add_entry(entry.path().lexically_relative(folder).string());
    }
    return append(folder);
  } catch (const fs::filesystem_error& error) {
    return Error{fmt::format("cannot read all of {}: {}", folder.string(), error.code().message())};
  }

  // Its neighbours are found from the root of its package.
  Result<void> add_class_file(const std::string& path) {
    std::ifstream stream(path, std::ios::binary);
    const auto file = classfile::parse_class({std::istreambuf_iterator<char>(stream), {}}, {.name = path});
    if (!file) return Error{fmt::format("{} is not a class file: {}", path, file.error().message)};
    fs::path root = fs::absolute(path).lexically_normal().parent_path();
    for (auto depth = std::ranges::count((*file)->name, '/'); depth > 0; --depth) root = root.parent_path();
    files.classes.emplace((*file)->name);
    return append(root);
  }

  std::vector<fs::path> appended_;
};

}  // namespace

Result<ProgramFiles> find_program_files(std::string_view subject, std::string_view libraries) {
  Finder finder;
  for (const std::string& element : split(subject, ':')) CRATON_TRY(finder.add_subject(element));
  if (finder.files.classes.empty()) return Error{fmt::format("there is no class file in '{}'", subject)};
  finder.add_libraries(split(libraries, ':'));
  return std::move(finder.files);
}

}  // namespace craton::offload
