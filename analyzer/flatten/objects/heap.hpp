#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>

#include "analyzer/flatten/objects/members.hpp"

namespace craton::analyzer::flat {

// Whether another thread may have it too.
inline bool may_be_shared(const Value& reference) {
  return std::ranges::count(reference.cases, Referent::Kind::Member, &Referent::kind) != 0;
}

// The Class object of `klass`, which can be compared with others. An Opaque referent's class is the one it stands for.
inline Value class_object(ClassId klass) { return Value::of({Referent::Kind::Opaque, 0, klass}); }

// What a kernel does with references, of which it has none. Objects that an iteration makes stay virtual, and those
// that exist before the loop are passed on to Members.
class Heap final : public ir::Objects {
 public:
  Heap(Code& code, World& world, Members& members) : Objects(code, world), code_(code), members_(members) {}

  Value load(const Value& object, const Field& field) override;
  void store(const Origin& origin, const Value& object, const Field& field, const Value& value) override;
  // Runs `arm` for each thing that the reference may be, with its class if that can be known.
  Value for_each_class(const Value& reference, const std::function<Value(const Referent&)>& arm);
  Value class_object_of(const Value& reference);
  // An atomic increment orders all later accesses after it, but the host makes it after them. So the CPU takes an
  // iteration that uses memory which another thread may change once it has made one.
  void note_increment();
  void use_shared_memory();

  // arrays.cpp
  Value new_array(const Origin& origin, ClassId klass, std::string_view descriptor,
                  std::span<const Value> lengths) override;
  Value length_of(const Value& array) override;
  Value get_element(const Value& array, ir::ValueId index, ir::Element element, bool in_jdk) override;
  void put_element(const Origin& origin, const Value& array, ir::ValueId index, ir::Element element,
                   const Value& value) override;

  // copies.cpp
  struct Span {
    Value array;
    ir::ValueId start;
  };
  void copy(const Origin& origin, const Span& from, const Span& to, ir::ValueId count);

 private:
  struct ArraySite {
    ir::Element element = ir::Element::Void;  // Void for a site that makes objects.
    InputId scratch = kNoInput;
    ir::ValueId capacity = ir::kNoValue;
  };

  Value allocate(ClassId klass) override;
  ir::ValueId compare_identities(const Value& a, const Value& b) override;
  Value test_class(const Value& reference, ClassId klass) override;
  void use_real_monitor(ir::Op op, const Value& object) override;
  std::optional<Value> cast(const Value& reference, ClassId klass) override;
  Referent member_of(const Value& object);
  [[noreturn]] void abandon_opaque();

  // arrays.cpp
  Value make_array(const Origin& origin, ClassId klass, std::string_view descriptor, std::span<const Value> lengths,
                   uint32_t& ordinal);
  Value make_scratch(SiteId site, ClassId klass, ir::ValueId length);
  ir::ValueId scratch_index(SiteId site, ir::ValueId index);
  Value for_each_index(SiteId site, ir::ValueId index, const std::function<Value(uint32_t)>& arm);
  ir::Element exact_element(const Referent& array, ir::Element element);

  // copies.cpp. The spans' arrays have one case each.
  ir::Element primitive_element(const Referent& array);
  void rule_out_overlap(const Span& from, const Span& to, ir::ValueId count);
  void copy_upward(const Origin& origin, const Span& from, const Span& to, ir::ValueId count, ir::Element element);

  // outputs.cpp
  void hand_over(const Origin& origin, const Members::Place& place, const Value& value);
  Materialization describe(const Origin& origin, const Members::Place& place, const Value& value);
  Materialization::Case describe(const Origin& origin, const Members::Place& place, const Referent& referent);

  Code& code_;
  Members& members_;
  std::map<SiteId, ArraySite> arrays_;
};

}  // namespace craton::analyzer::flat
