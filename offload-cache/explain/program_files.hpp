#pragma once

#include <set>
#include <string>
#include <string_view>

#include "classfile/class_path.hpp"

namespace craton::offload {

// The classes to explain, and where to find them and all that they use.
struct ProgramFiles {
  classfile::ClassPath path;
  std::set<std::string> classes;  // With slashes, in modified UTF-8.
};

// Both are jars and folders, joined by colons. Every element of `subject` must exist, and may be a single class file
// too. `libraries`, and the jars that manifests name, are searched but not listed.
Result<ProgramFiles> find_program_files(std::string_view subject, std::string_view libraries);

}  // namespace craton::offload
