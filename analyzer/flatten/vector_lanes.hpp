#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "analyzer/flatten/objects/heap.hpp"
#include "ir/vectors/lane_writer.hpp"

namespace craton::analyzer::flat {

inline constexpr std::string_view kVectorApi = "jdk/incubator/vector/";

// Of the API's class for vectors of one element, whose name comes without the package. Void for any other class.
ir::Element element_of_vectors(std::string_view class_name);

// In a kernel, a vector is so many numbers. A mask is so many flags, and has the species of the vectors that it is for.
struct LaneList {
  ir::Lanes species;
  bool is_mask = false;
  std::vector<ir::ValueId> lanes = {};

  static LaneList make(ir::Lanes species, const std::function<ir::ValueId(int lane)>& number, bool is_mask = false);
  ir::Vec operator[](int lane) const { return {lanes[lane], {species.element, 1}}; }
};

// Between those and the API's objects.
class VectorObjects {
 public:
  VectorObjects(Code& code, ir::World& world, Members& members, Heap& heap)
      : code_(code), world_(world), members_(members), heap_(heap) {}

  LaneList open(const Value& vector_or_mask);
  Value close(const LaneList& list);
  ir::Lanes species_of(const Value& species);
  // That of the constant in VectorOperators.
  std::string_view name_of(const Value& vector_operator);
  bool is_big_endian(const Value& order);

 private:
  Field field_of(std::string_view holder, std::string_view name);
  LaneList shape_of(ClassId klass);
  LaneList open(const Referent& referent);

  Code& code_;
  ir::World& world_;
  Members& members_;
  Heap& heap_;
};

// The lanes' bits, in the order of memory, as lanes of another element.
LaneList reinterpret(Code& code, const LaneList& list, ir::Element to);

}  // namespace craton::analyzer::flat
