#include "embed/wildcards.hpp"

#include <dirent.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <vector>

namespace craton::embed {
namespace {

// `folder` is empty, or ends in a slash.
std::vector<std::string> jars_in(const std::string& folder) {
  std::vector<std::string> jars;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.empty() ? "." : folder.c_str()), closedir);
  if (!listing) return jars;
  while (const dirent* entry = readdir(listing.get())) {
    const std::string_view name = entry->d_name;
    const bool is_jar = name.ends_with(".jar") || name.ends_with(".JAR");
    if (is_jar && name.find(':') == std::string_view::npos) jars.push_back(folder + entry->d_name);
  }
  std::ranges::sort(jars);
  return jars;
}

std::vector<std::string> expand(const std::string& element) {
  const bool is_wildcard = (element == "*" || element.ends_with("/*")) && access(element.c_str(), F_OK) != 0;
  if (!is_wildcard) return {element};
  std::vector<std::string> jars = jars_in(element.substr(0, element.size() - 1));
  // An empty element would mean the current folder.
  if (jars.empty()) return {element};
  return jars;
}

}  // namespace

std::string expand_wildcards(std::string_view class_path) {
  std::string expanded;
  for (size_t start = 0; start <= class_path.size();) {
    const size_t end = std::min(class_path.find(':', start), class_path.size());
    for (const std::string& element : expand(std::string(class_path.substr(start, end - start)))) {
      expanded.append(element).push_back(':');
    }
    start = end + 1;
  }
  expanded.pop_back();
  return expanded;
}

}  // namespace craton::embed
