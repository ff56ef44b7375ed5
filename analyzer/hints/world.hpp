#pragma once

#include "analyzer/hints/directives.hpp"
#include "ir/inlining/world.hpp"

namespace craton::analyzer {

using ir::ClassId;
using ir::Field;
using ir::Method;

// The classes that a method can reach, and what the user has said of them.
class World : public virtual ir::World {
 public:
  virtual const Directives& directives() const = 0;
};

}  // namespace craton::analyzer
