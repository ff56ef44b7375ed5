#include "tests/verifier/library.hpp"

#include "tests/harness/paths.hpp"

namespace craton::vm {
namespace {

struct LinkageError : std::runtime_error {
  using runtime_error::runtime_error;
};

std::string error_name(classfile::FormatError::Kind kind) {
  if (kind == classfile::FormatError::Kind::Malformed) return "ClassFormatError";
  return kind == classfile::FormatError::Kind::UnsupportedVersion ? "UnsupportedClassVersionError"
                                                                  : "NoClassDefFoundError";
}

}  // namespace

const classfile::Jar& Library::java_base() {
  static const auto jar = classfile::Jar::open(harness::java_home() + "/jmods/java.base.jmod");
  if (!jar) throw std::runtime_error(jar.error().message);
  return **jar;
}

const classfile::ClassFile& Library::load(const std::string& name) {
  std::unique_ptr<classfile::ClassFile>& file = loaded_[name];
  if (file) return *file;
  auto bytes = defined_.contains(name) ? defined_.at(name).bytes : *java_base().read("classes/" + name + ".class");
  if (!bytes) throw LinkageError("NoClassDefFoundError: " + name);
  // The cases are written for JDK 17, and java.base may be a later one's.
  const uint16_t newest = defined_.contains(name) ? classfile::kJava17 : classfile::kJava25;
  auto parsed = classfile::parse_class(*std::move(bytes), {.name = name, .newest_major_version = newest});
  if (!parsed) throw LinkageError(error_name(parsed.error().kind) + ": " + parsed.error().message);
  file = *std::move(parsed);
  return *file;
}

std::vector<ClassHierarchy::Ancestor> Library::ancestors(std::string_view name) {
  std::vector<Ancestor> ancestors;
  for (; !name.empty(); name = ancestors.back().file->super_name) {
    const auto defined = defined_.find(std::string(name));
    const bool ours = defined != defined_.end() && !defined->second.in_parent_loader;
    ancestors.push_back({&load(std::string(name)), ours ? this : nullptr});
  }
  return ancestors;
}

std::string Library::link(const std::string& name) {
  try {
    const Result<void, VerifyFailure> verified = verify_class(load(name), name, *this);
    if (verified) return "ok";
    const auto& [kind, message] = verified.error();
    return (kind == VerifyFailure::Kind::VerifyError ? "VerifyError: " : "ClassFormatError: ") + message;
  } catch (const LinkageError& error) {
    return error.what();
  }
}

}  // namespace craton::vm
