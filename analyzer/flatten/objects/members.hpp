#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/bind/heap_plan.hpp"
#include "analyzer/flatten/objects/code.hpp"

namespace craton::analyzer::flat {

// The variables from here up stand for the inputs that are carried.
inline constexpr VariableId kFirstCarried = VariableId{1} << 31;

// Translates accesses to the objects that exist before the loop, and lays them out as it goes. Each `member` is a
// Referent of that kind.
class Members {
 public:
  // There is no inspector if nothing is running.
  Members(Code& code, World& world, Inspector* inspector);

  void begin_attempt();
  void end_attempt();
  bool is_live() const { return inspector_ != nullptr; }
  // The inputs that are variables at the root's header, as far as earlier attempts have found.
  const std::set<InputId>& carried() const { return carried_; }
  void transpose(InputId rows) { heap_plan.inputs[rows].is_transposed = true; }

  InputId use(Input input, const std::string& name);
  ir::ValueId parameter(InputId input);
  ir::ValueId load(InputId array, ir::ValueId index);
  void store(InputId array, ir::ValueId index, ir::ValueId value);
  // The iterations of the root since the loop was entered.
  ir::ValueId counter();

  Value slot(uint32_t slot, const std::string& name);
  // Stands for the result of a call whose target is not known.
  Value unknown(classfile::Type type, const std::string& name);
  // A stream's elements and a lambda's captures have no name in the source until they are passed to its code.
  void name_argument(const Value& argument, std::string_view name);
  // Gives the iteration to the CPU unless the class is initialised.
  void require_initialized(ClassId klass);
  [[noreturn]] void abandon_unlinked(std::string_view name);

  Value get_field(const Referent& member, const Field& field);
  void put_field(const Referent& member, const Field& field, ir::ValueId primitive);
  ir::ValueId length_of(const Referent& member);
  // A collection of the JDK's keeps nulls behind its elements, and never reads them.
  Value get_element(const Referent& member, ir::ValueId index, ir::Element element, bool in_jdk);
  void put_element(const Referent& member, ir::ValueId index, ir::Element element, ir::ValueId primitive);
  ir::ValueId identity_of(const Referent& member);
  // A raw range as an array, or its window at the input `origin`. It has narrower elements than those `wanted` if its
  // address or its other uses need that.
  InputId memory_of(PathId range, bool is_segment, ir::Element wanted, InputId origin);
  bool needs_windows(PathId range) { return inspect(range).range.needs_windows; }
  // The code then depends on what these two have found.
  std::optional<ValueLayout> layout_of(PathId layout);
  bool is_zero_at_entry(ir::ValueId host_value);
  // An input that keeps what a host value of `fn` is when the loop is entered.
  InputId derive(const ir::Function& fn, ir::ValueId value, const std::string& name);
  // Adds to an atomic counter: a field of the member at `position`, or without a field an array's element there.
  void increment(PathId path, const Field& field, ir::ValueId position, ir::ValueId amount);

  // A position in a table, which the loop stores a reference to.
  struct Place {
    PathId path;
    ir::ValueId position;
  };
  Place place_of(const Referent& member, const Field& field);
  Place place_of(const Referent& member, ir::ValueId index);
  InputId new_output(PathId path, ir::Element element);
  void store_reference(const Place& place, Materialization materialization);

  // The classes that the member may have, if they are all known; the code then depends on that.
  std::vector<ClassId> classes_of(const Referent& member);
  // Runs `arm` for the member with each of its common classes; with none, if nothing is running.
  Value for_each_class(const Referent& member, const std::function<Value(const Referent&)>& arm);

  HeapPlan heap_plan;
  std::vector<std::string> names;  // By input.

 private:
  // What an attempt has done with the elements of one primitive array.
  struct ElementUses {
    bool is_written = false;
    bool varies = false;                     // A subscript is no host value.
    std::set<ir::ValueId> subscripts;        // Those that are,
    std::vector<ir::ValueId> integer_loads;  // and the loads from there.
  };

  // elements.cpp
  std::optional<InputId> scalar_element(const Referent& array, ir::ValueId index, ir::Element element, bool writes);
  void choose_scalar_elements();

  PathId use(Path path, ir::ValueId subscript = ir::kNoValue);
  PathId field_path(PathId parent, const Field& field);
  PathId elements_path(PathId parent);
  const Inspection& inspect(PathId path);
  InputId about(PathId path, Input::Kind kind, ir::Element element = ir::Element::Int);
  InputId field_input(PathId path, const Field& field);
  InputId which_store(PathId path);
  std::string name_of(PathId holder, const Field& field) const;
  void take_picked_rows_from_tables();
  std::string spell(ir::ValueId subscript) const;
  Value read_scalar(InputId input);
  void write_scalar(InputId input, ir::ValueId primitive);
  Value read_member(PathId path, ir::ValueId position, bool skips_nulls_at_end);
  ir::ValueId within(const Referent& member, ir::ValueId index, ir::ValueId stride);
  ir::ValueId position_in(const Referent& member, ir::ValueId index);
  ir::ValueId subscript_of(const Referent& member, InputId array, ir::ValueId index);

  Code& code_;
  World& world_;
  Inspector* const inspector_;
  std::vector<ir::ValueId> subscripts_;       // By path.
  std::map<std::string, uint32_t> unknowns_;  // The slot of each Unknown path, by its name.
  std::map<PathId, Inspection> inspections_;
  std::set<PathId> stored_;  // Tables that references are stored to.
  // Arrays of references that an inner loop indexes, and those whose every element is reached through their table.
  std::set<PathId> swept_;
  std::set<PathId> taken_whole_;
  std::set<InputId> carried_;
  std::set<InputId> assigned_;  // The scalars that this attempt has found a need to carry.
  uint32_t output_columns_ = 0;
  uint32_t increments_ = 0;
  std::map<PathId, ElementUses> element_uses_;
  std::set<std::pair<PathId, ir::ValueId>> scalar_elements_;  // Each with its subscript.
  int element_rounds_ = 0;
  std::map<PathId, ir::Element> range_elements_;
};

}  // namespace craton::analyzer::flat
