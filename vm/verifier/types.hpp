#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "vm/verifier/failure.hpp"
#include "vm/verifier/frame.hpp"

namespace craton::vm::verifier {

// The types that one class mentions, and how they relate. A class is loaded only when names alone cannot answer:
// programs count on optional classes being allowed to be absent.
class Types {
 public:
  // With no hierarchy every class is taken for null, which passes for any other.
  Types(const classfile::ClassFile& file, std::string_view own_name, ClassHierarchy* hierarchy, Budget& budget);

  // `name` is a class's, or an array's descriptor, and must outlive this.
  Slot named(std::string_view name);
  Slot of_descriptor(std::string_view descriptor);
  Slot of_class_entry(uint16_t index);
  Slot array_of(Slot element);
  Slot self() const { return self_; }
  Slot object() const { return object_; }
  Slot throwable() { return named("java/lang/Throwable"); }

  std::string_view name(Slot object) const { return entries_[object.id].name; }
  bool is_array(Slot slot) const { return slot.kind == Slot::Kind::Object && name(slot)[0] == '['; }
  bool is_array_of_references(Slot slot) const;
  Slot element_of(Slot array) { return of_descriptor(name(array).substr(1)); }
  std::string describe(Slot slot) const;

  // Any object passes for an interface here: the instruction that uses it checks at run time.
  bool is_assignable(Slot from, Slot to) { return from == to || to == kTop || is_subtype(from, to); }
  // The most that is known of a slot that holds either.
  Slot merge(Slot a, Slot b);

  // JVMS 4.10.1.8: a protected member that is inherited from another package may be used only on our own kind.
  bool may_access_on(Slot receiver, const classfile::MemberRef& member);

 private:
  using Ancestors = std::vector<ClassHierarchy::Ancestor>;

  struct Entry {
    std::string_view name;
    Ancestors ancestors;  // Empty until it is needed.
  };

  const Ancestors& ancestors(Slot type);
  bool is_interface(Slot type);
  bool is_subclass(Slot from, Slot to);
  bool is_subtype(Slot from, Slot to);
  bool is_protected_elsewhere(Slot owner, const classfile::MemberRef& member);

  const classfile::ClassFile& file_;
  ClassHierarchy* hierarchy_;
  Budget& budget_;
  std::deque<Entry> entries_;
  std::deque<std::string> array_names_;
  std::unordered_map<std::string_view, uint32_t> ids_;
  std::vector<Slot> class_entries_;  // By pool index; Top until it is needed.
  Slot self_;
  Slot object_;
};

}  // namespace craton::vm::verifier
