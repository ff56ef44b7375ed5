#include "classfile/parser/access_flags.hpp"

#include <bit>

namespace craton::classfile {
namespace {

constexpr unsigned kVisibility = kPublic | kPrivate | kProtected;

bool has_all(unsigned flags, unsigned wanted) { return (flags & wanted) == wanted; }
bool has_none(unsigned flags, unsigned forbidden) { return (flags & forbidden) == 0; }
bool has_one_visibility_at_most(unsigned flags) { return std::popcount(flags & kVisibility) <= 1; }
unsigned since_java5(uint16_t version, unsigned flags) { return version >= kJava5 ? flags : 0; }

}  // namespace

bool legal_class_flags(uint16_t flags, uint16_t version) {
  if (has_all(flags, kAbstract | kFinal)) return false;
  if (has_none(flags, kInterface)) return has_none(flags, since_java5(version, kAnnotation));
  return has_all(flags, kAbstract) && has_none(flags, since_java5(version, kSuper | kEnum));
}

bool legal_field_flags(uint16_t flags, const ClassFile& owner) {
  if (!has_one_visibility_at_most(flags) || has_all(flags, kFinal | kVolatile)) return false;
  return has_none(owner.access, kInterface) || (has_all(flags, kPublic | kStatic | kFinal) &&
                                                has_none(flags, kTransient | since_java5(owner.major_version, kEnum)));
}

bool legal_method_flags(uint16_t flags, bool constructor, const ClassFile& owner) {
  const uint16_t version = owner.major_version;
  const bool in_interface = has_all(owner.access, kInterface);
  if (in_interface && version < kJava5) {
    return has_all(flags, kPublic | kAbstract) && has_none(flags, kStatic | kFinal | kNative);
  }
  if (!has_one_visibility_at_most(flags)) return false;
  const unsigned needs_a_body =
      kPrivate | kStatic | kFinal | kNative | since_java5(version, kSynchronized | (version < kJava17 ? kStrict : 0));
  if (has_all(flags, kAbstract) && !has_none(flags, needs_a_body)) return false;
  if (in_interface && version < kJava8) return has_all(flags, kPublic | kAbstract);
  if (in_interface) return !has_none(flags, kPublic | kPrivate) && has_none(flags, kFinal | kSynchronized | kNative);
  return !constructor ||
         has_none(flags, kStatic | kFinal | kSynchronized | kNative | kAbstract | since_java5(version, kBridge));
}

}  // namespace craton::classfile
