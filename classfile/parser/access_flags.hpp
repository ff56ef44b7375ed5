#pragma once

#include <cstdint>

#include "classfile/class_file.hpp"

// Which access flags go together (JVMS 4.1, 4.5 and 4.6). Old compilers were careless, so old versions get away with
// more.
namespace craton::classfile {

inline constexpr uint16_t kClassFlags =
    kPublic | kFinal | kSuper | kInterface | kAbstract | kSynthetic | kAnnotation | kEnum;
inline constexpr uint16_t kInnerClassFlags = kClassFlags | kPrivate | kProtected | kStatic;
inline constexpr uint16_t kFieldFlags =
    kPublic | kPrivate | kProtected | kStatic | kFinal | kVolatile | kTransient | kSynthetic | kEnum;
inline constexpr uint16_t kMethodFlags = kPublic | kPrivate | kProtected | kStatic | kFinal | kSynchronized | kBridge |
                                         kVarargs | kNative | kAbstract | kStrict | kSynthetic;

bool legal_class_flags(uint16_t flags, uint16_t version);
bool legal_field_flags(uint16_t flags, const ClassFile& owner);
bool legal_method_flags(uint16_t flags, bool constructor, const ClassFile& owner);

}  // namespace craton::classfile
