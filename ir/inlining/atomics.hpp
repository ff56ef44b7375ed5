#pragma once

#include <span>

#include "ir/build/intrinsics.hpp"
#include "ir/inlining/objects.hpp"

namespace craton::ir {

// One of Unsafe's accessors, on a field of a virtual object. No other thread can reach that, so any access is atomic,
// and orders nothing. `values` are the accessor's arguments after the offset.
Value access_virtual_field(Emitter& code, Objects& objects, const Origin& origin, Intrinsic::Kind kind,
                           const Value& object, const Field& field, std::span<const Value> values);

}  // namespace craton::ir
