#pragma once

#include <span>

#include "vm/loader/loader.hpp"

namespace craton::offload {

// What the build has compiled from the folder `java`.
std::span<const vm::BuiltInClass> stream_classes();

}  // namespace craton::offload
