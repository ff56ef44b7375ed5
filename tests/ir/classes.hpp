#pragma once

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>

#include "classfile/class_file.hpp"
#include "classfile/class_path.hpp"
#include "tests/assembler/assembler.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

// Class files for the tests of the IR and the analyzer.
namespace craton::harness {

using OwnedClass = std::unique_ptr<classfile::ClassFile>;

inline OwnedClass parse(std::vector<uint8_t> bytes) {
  auto parsed = classfile::parse_class(std::move(bytes), {});
  if (!parsed) throw std::runtime_error(parsed.error().message);
  return std::move(*parsed);
}

inline OwnedClass compiled_class(std::string_view suite, const std::string& name) {
  const std::string bytes = read_file(classes(suite) + "/" + name + ".class");
  return parse({bytes.begin(), bytes.end()});
}

inline OwnedClass assembled_class(std::string_view text) { return parse(assembler::assemble(text)[0].bytes); }

inline const classfile::MethodInfo& method_of(const classfile::ClassFile& file, std::string_view name) {
  const auto found = std::ranges::find(file.methods, name, &classfile::MethodInfo::name);
  if (found == file.methods.end()) throw std::runtime_error("no method " + std::string(name));
  return *found;
}

// Visits each method with code of the classes of java.base whose names start with `prefix`.
template <typename Visit>
void for_each_jdk_method(const std::string& prefix, Visit&& visit) {
  const auto jmod = classfile::Jar::open(java_home() + "/jmods/java.base.jmod");
  if (!jmod) throw std::runtime_error(jmod.error().message);
  for (const std::string& entry : (*jmod)->entries()) {
    if (!entry.starts_with("classes/" + prefix) || !entry.ends_with(".class") || entry.ends_with("module-info.class"))
      continue;
    const OwnedClass file = parse(**(*jmod)->read(entry));
    for (const classfile::MethodInfo& method : file->methods) {
      if (method.code) visit(*file, method);
    }
  }
}

}  // namespace craton::harness
