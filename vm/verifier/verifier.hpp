#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"
#include "support/result.hpp"

namespace craton::vm {

// The classes that the one being verified can see.
class ClassHierarchy {
 public:
  struct Ancestor {
    const classfile::ClassFile* file;  // Its address identifies the class.
    const void* loader;                // Only compared, to tell run-time packages apart.
  };

  virtual ~ClassHierarchy() = default;

  // Loads `name`, never an array, with the verified class's loader, and returns it and its superclasses up to Object.
  // A failure to load is a C++ exception of any type, which verify_class lets through.
  virtual std::vector<Ancestor> ancestors(std::string_view name) = 0;
};

struct VerifyFailure {
  enum class Kind : uint8_t { VerifyError, ClassFormatError };
  Kind kind;
  std::string message;
};

// Past these, a class fails with a VerifyError. docs/internals/verification.md compares them with real code.
inline constexpr uint64_t kMaxStepsPerMethod = uint64_t{1} << 28;
inline constexpr uint64_t kMaxStepsPerClass = uint64_t{1} << 30;
inline constexpr uint64_t kStepsPerByteKept = 4;

// Verifies every method (JVMS 4.9 and 4.10) of a class that was parsed as untrusted. Code that passes has whole
// instructions, pool entries of the right kinds and locals below max_locals throughout. Wherever control can reach
// there is one stack depth, within max_stack; before version 51, unreachable code may have none.
//
// `name` is what `hierarchy` calls the class. A hidden class has a name of its own, and only its Class constants can
// refer to it: in a descriptor, the name in its file means another class.
Result<void, VerifyFailure> verify_class(const classfile::ClassFile& file, std::string_view name,
                                         ClassHierarchy& hierarchy);

// For each jsr that control comes back from, by bci, the depth of the stack when it does. That takes type inference,
// but loads no class. Empty for code that would not verify.
std::map<uint32_t, int32_t> depths_after_subroutines(const classfile::ClassFile& file,
                                                     const classfile::MethodInfo& method);

}  // namespace craton::vm
