#pragma once

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "classfile/class_path.hpp"
#include "tests/assembler/assembler.hpp"
#include "vm/verifier/verifier.hpp"

namespace craton::vm {

// Stands in for the VM's class loaders: classes that were defined by hand, then those of java.base.
class Library : public ClassHierarchy {
 public:
  // java.base.jmod, which is a jar after four bytes, with its classes under classes/.
  static const classfile::Jar& java_base();

  // Loads and verifies `name`. Gives "ok", or the name of the LinkageError, a colon and the message.
  std::string link(const std::string& name);

  void define(const assembler::Class& assembled) { defined_[assembled.name] = assembled; }
  std::vector<Ancestor> ancestors(std::string_view name) override;

 private:
  const classfile::ClassFile& load(const std::string& name);

  std::map<std::string, assembler::Class> defined_;
  std::map<std::string, std::unique_ptr<classfile::ClassFile>> loaded_;
};

}  // namespace craton::vm
