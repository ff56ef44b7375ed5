#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "analyzer/hints/world.hpp"
#include "classfile/class_path.hpp"

namespace craton::offload {

// The classes of the JDK, whose installation must be open, and then those of a class path, as one loader would have
// them. Access is not checked.
class ClassPathWorld final : public analyzer::World {
 public:
  using ClassId = analyzer::ClassId;

  ClassPathWorld(const classfile::ClassPath& path, const analyzer::Directives& directives)
      : path_(path), directives_(directives) {}

  // Unlike find_class, it takes a class whose supertypes are missing, and says why there is none.
  Result<ClassId> load(std::string_view name);

  ClassId find_named(ClassId from, std::string_view name) override;
  ClassId resolve_class(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Field> resolve_field(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Method> resolve_method(const ir::Method& from, uint16_t index) override;
  std::optional<analyzer::Method> select(ClassId receiver, const analyzer::Method& resolved) override;

  const classfile::ClassFile* file_of(ClassId klass) override { return of(klass).file.get(); }
  ClassId superclass_of(ClassId klass) override;
  std::vector<ClassId> interfaces_of(ClassId klass) override;
  ClassId array_of(ClassId component) override;
  ClassId component_of(ClassId array) override { return of(array).component; }
  bool is_subtype(ClassId klass, ClassId of) override;
  bool is_jdk(ClassId klass) override { return of(klass).is_jdk; }

  const analyzer::Directives& directives() const override { return directives_; }

 private:
  struct Class {
    std::string name;
    std::unique_ptr<classfile::ClassFile> file;  // Null for an array.
    ClassId component = ClassId::None;
    bool is_jdk = false;
    std::optional<Error> failure;
    // Itself, its superclasses from the nearest, then its interfaces, each before those that it extends. Empty while it
    // is being loaded, so a class that inherits from itself finds a supertype missing.
    std::vector<ClassId> supertypes;
    bool is_complete = true;  // No supertype is missing.
  };

  static Class& of(ClassId klass);
  template <typename Member, typename Info>
  std::optional<Member> resolve(const ir::Method& from, uint16_t index,
                                std::vector<Info> classfile::ClassFile::* members);
  Result<void> read(Class& klass);
  void inherit(Class& klass);

  const classfile::ClassPath& path_;
  const analyzer::Directives& directives_;
  std::map<std::string, Class, std::less<>> classes_;
  int depth_ = 0;
};

}  // namespace craton::offload
