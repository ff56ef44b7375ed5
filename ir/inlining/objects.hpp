#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "ir/inlining/emitter.hpp"

namespace craton::ir {

// Where the inliner is.
struct Origin {
  Position position;
  LoopContext loop;  // The innermost.
};

// Escape analysis. Each object that the code makes starts out virtual: its fields and its lock are variables, and what
// is done to it folds away. A subclass says what is done to arrays, and to objects that really exist.
class Objects {
 public:
  Objects(Emitter& code, World& world) : emitter_(code), world_(world) {}
  Objects(const Objects&) = delete;
  Objects& operator=(const Objects&) = delete;
  virtual ~Objects() = default;

  void begin_attempt();
  // Counts allocations, so that those made within a loop can be told from those before it.
  uint32_t clock() const { return clock_; }
  // Prepares a value for the next iteration of a loop that began at that time. `loops` are it and those around it.
  void carry_round(Value& value, uint32_t loop_began, std::span<const LoopContext> loops);

  SiteId site_at(const Origin& origin, uint32_t ordinal = 0);
  Value new_object(const Origin& origin, ClassId klass);
  // The object as it can be known once its constructor has returned.
  Value constructed(const Value& object);
  Value new_box(const Origin& origin, ClassId klass, const Value& primitive);

  Value get_field(const Value& object, const Field& field);
  void put_field(const Origin& origin, const Value& object, const Field& field, const Value& value);
  ValueId are_same(const Value& a, const Value& b);  // A Bool.
  Value is_instance(const Value& reference, ClassId klass);
  Value check_cast(const Value& reference, ClassId klass);
  // `op` is Lock or Unlock.
  void use_monitor(Op op, const Value& object);

  // Of a virtual object: its class's fields, their values, and how often it is locked.
  const std::vector<Field>& fields_of(ClassId klass);
  std::vector<Value> parts_of(const Referent& referent);
  Value& locks_of(SiteId site) { return variable(site, kMostParts - 1); }

  // `object` is Void for a static field, and otherwise neither null nor virtual.
  virtual Value load(const Value& object, const Field& field) = 0;
  virtual void store(const Origin& origin, const Value& object, const Field& field, const Value& value) = 0;
  // `descriptor` is the array's, and there is a length for each dimension that is to be made.
  virtual Value new_array(const Origin& origin, ClassId klass, std::string_view descriptor,
                          std::span<const Value> lengths) = 0;
  virtual Value length_of(const Value& array) = 0;
  // The index has been checked. For bytes and booleans alike, `element` may be Byte.
  virtual Value get_element(const Value& array, ValueId index, Element element, bool in_jdk) = 0;
  virtual void put_element(const Origin& origin, const Value& array, ValueId index, Element element,
                           const Value& value) = 0;

 protected:
  struct Site {
    uint32_t time = 0;  // Of its latest allocation.
    LoopContext loop = 0;
    bool is_stored = false;  // Its object's fields have been handed over, for the host to make it from.
    // Set if it stands for another site's object that has gone round this loop, and may be stored straight after it.
    std::optional<LoopContext> carrier;
    uint32_t parts = 0;
  };

  virtual bool may_be_virtual(ClassId /*klass*/) { return true; }
  virtual Value allocate(ClassId klass) = 0;
  // Each of these gets references that are real or have one case, and not all of them virtual. Two return a flag.
  virtual ValueId compare_identities(const Value& a, const Value& b) { return emitter_.integer(a == b ? 1 : 0); }
  virtual Value test_class(const Value& reference, ClassId klass) = 0;
  virtual void use_real_monitor(Op op, const Value& object) = 0;
  // Nothing if the cast is to be made by test_class.
  virtual std::optional<Value> cast(const Value& reference, ClassId klass) = 0;

  SiteId begin_object(const Origin& origin, uint32_t ordinal = 0);
  // A virtual object whose parts, of these types, are zero.
  Value new_local(SiteId site, ClassId klass, std::span<const classfile::Type> parts);
  Value& variable(SiteId site, uint32_t part);
  Value& writable_variable(SiteId site, uint32_t part);

  Emitter& emitter_;
  World& world_;
  std::vector<Site> sites_;

 private:
  SiteId site_for(uint32_t context, uint32_t place, uint32_t ordinal);
  SiteId carried(SiteId site, uint32_t loop_began, std::span<const LoopContext> loops);
  bool is_known_to_vm(ClassId klass);
  uint32_t index_of(ClassId klass, const Field& field);
  [[noreturn]] void keep_mutable(ClassId klass);
  ValueId same_referent(const Referent& a, const Referent& b);

  uint32_t clock_ = 0;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, SiteId> site_ids_;
  std::map<ClassId, std::vector<Field>> fields_;
  std::set<ClassId> mutable_classes_;  // Their instances are changed, compared or locked after they are constructed.
};

// A box may be one that the JDK keeps in its cache.
inline bool is_box(const Referent& referent) { return referent.kind == Referent::Kind::Immutable && referent.id != 0; }

}  // namespace craton::ir
