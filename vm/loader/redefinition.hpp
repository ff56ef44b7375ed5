#pragma once

#include <functional>

#include "support/result.hpp"
#include "vm/runtime/class.hpp"

// Gives a loaded class another edition. It may change code, constants and annotations, but nothing that objects,
// method tables or other classes depend on.
namespace craton::vm {

enum class RedefinitionFault : uint8_t {
  Unmodifiable,
  Malformed,
  TooNew,
  FailsVerification,
  OtherName,
  OtherSupertypes,
  OtherClassModifiers,
  OtherClassAttribute,
  OtherFields,
  MethodAdded,
  MethodDeleted,
  OtherMethodModifiers,
};

bool is_modifiable(const Class& klass);

// An edition that has been checked and verified, and is not yet the class's.
class NewEdition {
 public:
  static Result<NewEdition, RedefinitionFault> make(Thread& thread, Class& klass, std::vector<uint8_t> bytes,
                                                    std::vector<uint8_t> untransformed);

  // With the world stopped. It calls `superseded` with each record whose code later calls no longer run.
  void install(const std::function<void(const Method&)>& superseded) &&;

 private:
  struct Delete {
    void operator()(Edition* edition) const;
  };

  std::unique_ptr<Edition, Delete> edition_;
};

// It changes with each edition that replaces any code.
uint32_t redefinition_count();

// Whether a method other than <clinit> writes one of its static final fields, which was legal before Java 9. If the
// first edition does not, none does.
bool rewrites_static_finals(const Edition& edition);

}  // namespace craton::vm
