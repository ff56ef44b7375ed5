#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "analyzer/flatten/members.hpp"

namespace craton::analyzer::flat {

// Where the flattener is.
struct Origin {
  ContextId context;
  uint32_t bci;
  ContextId loop;  // The innermost.
};

// Translates all that is done to references. Objects that an iteration makes become values and variables; the others
// are passed on to Members.
class Objects {
 public:
  Objects(Code& code, World& world, Members& members) : code_(code), world_(world), members_(members) {}

  void begin_attempt();
  // Counts allocations, so that those made within a loop can be told from those before it.
  uint32_t clock() const { return clock_; }
  // Prepares a value for the next iteration of a loop that began at that time. `loops` are it and those around it.
  void carry_round(Value& value, uint32_t loop_began, std::span<const ContextId> loops);

  SiteId site_at(const Origin& origin, uint32_t ordinal = 0);
  Value new_object(const Origin& origin, ClassId klass);
  // The object as it can be known once its constructor has returned.
  Value constructed(const Value& object);
  Value new_box(const Origin& origin, ClassId klass, const Value& primitive);
  // `descriptor` is the array's, and there is a length for each dimension that is to be made.
  Value new_array(const Origin& origin, ClassId klass, std::string_view descriptor, std::span<const Value> lengths);

  Value get_field(const Value& object, const Field& field);
  void put_field(const Origin& origin, const Value& object, const Field& field, const Value& value);
  Value length_of(const Value& array);
  // The index has been checked.
  Value get_element(const Value& array, ir::ValueId index, ir::Element element, bool in_jdk);
  void put_element(const Origin& origin, const Value& array, ir::ValueId index, ir::Element element,
                   const Value& value);

  // An array from some index on.
  struct Span {
    Value array;
    ir::ValueId start;
  };
  void copy(const Origin& origin, const Span& from, const Span& to, ir::ValueId count);

  ir::ValueId are_same(const Value& a, const Value& b);  // A Bool.
  Value is_instance(const Value& reference, ClassId klass);
  void check_cast(const Value& reference, ClassId klass);
  // Runs `arm` for each thing that the reference may be, with its class if that can be known.
  Value for_each_class(const Value& reference, const std::function<Value(const Referent&)>& arm);

 private:
  static constexpr uint32_t kMostParts = 256;  // Of one object. Part i of a site is the variable site * this + i.

  struct Site {
    uint32_t time = 0;  // Of its latest allocation.
    ContextId loop = 0;
    bool has_escaped = false;
    // Set if it stands for another site's object that has gone round this loop, and may be stored straight after it.
    std::optional<ContextId> carrier;
    uint32_t parts = 0;
    ir::Element element = ir::Element::Void;  // Void unless it makes arrays.
    InputId scratch = kNoInput;
    ir::ValueId capacity = ir::kNoValue;
  };

  SiteId allocate(const Origin& origin, uint32_t ordinal = 0);
  SiteId carried(SiteId site, uint32_t loop_began, std::span<const ContextId> loops);
  const std::vector<Field>& fields_of(ClassId klass);
  uint32_t index_of(ClassId klass, const Field& field);
  Value& variable(SiteId site, uint32_t part);
  Value& writable_variable(SiteId site, uint32_t part);
  std::vector<Value> parts_of(const Referent& referent);
  [[noreturn]] void thaw(ClassId klass);
  [[noreturn]] void abandon_opaque();
  Value same_referent(const Referent& a, const Referent& b);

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

  // escapes.cpp
  void escape(const Origin& origin, const Members::Place& place, const Value& value);
  Blueprint describe(const Origin& origin, const Members::Place& place, const Value& value);
  Blueprint::Case describe(const Origin& origin, const Members::Place& place, const Referent& referent);

  Code& code_;
  World& world_;
  Members& members_;
  uint32_t clock_ = 0;
  std::map<std::tuple<ContextId, uint32_t, uint32_t>, SiteId> site_ids_;
  std::vector<Site> sites_;
  std::map<ClassId, std::vector<Field>> fields_;
  std::set<ClassId> thawed_;  // Their instances are changed or compared after they are constructed.
};

}  // namespace craton::analyzer::flat
