#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ir/inlining/boxing.hpp"
#include "ir/vectors/lane_writer.hpp"

namespace craton::ir {

// The JDK's vector classes check their arguments, and then call a few static methods with constants that say what to
// do, and with Java code for doing it a lane at a time. This writes ops on vectors in place of those calls, which give
// the same bits as that code.
class VectorApi {
 public:
  VectorApi(const VectorApi&) = delete;
  VectorApi& operator=(const VectorApi&) = delete;
  virtual ~VectorApi() = default;

  // Whether the class is the API's own, or that of those methods.
  static bool owns(std::string_view class_name);

  // The call's result. None if it is no such call, or one that is left to the Java code.
  std::optional<Value> expand(const Method& callee, std::span<const Value> arguments);

 protected:
  VectorApi(Emitter& code, World& world) : out_(code), emitter_(code), world_(world) {}

  // None unless the mirror is a constant, and its class has been initialised.
  virtual ClassId class_named_by(const Value& mirror) = 0;
  // Void unless it is known to be an array of primitives.
  virtual Element element_of(const Value& array) = 0;
  // It is no vector value, but the API has made sure of its class.
  virtual Vec read_lanes(const Value& object, ClassId klass, Lanes lanes) = 0;
  virtual Value make_vector(ClassId klass, Vec vector) = 0;
  // That function of `Math`, if there is one. Of one argument, `y` is `x`.
  virtual std::optional<ValueId> call_maths(std::string_view name, ValueId x, ValueId y) = 0;
  virtual void note_store() = 0;

  LaneWriter out_;

 private:
  class Call;

  Emitter& emitter_;
  World& world_;
};

}  // namespace craton::ir
