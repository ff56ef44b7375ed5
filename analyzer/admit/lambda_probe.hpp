#pragma once

#include <optional>
#include <string_view>

#include "analyzer/admit/judge.hpp"

namespace craton::analyzer {

// Why a lambda or a method reference of `owner` could not be a stage of a kernel, if that shows with nothing running.
// It judges a made-up loop that calls `target` on distinct elements. `factory` is the descriptor of the invokedynamic.
std::optional<Rejected> probe_lambda(const classfile::ClassFile& owner, const classfile::MethodHandleRef& target,
                                     std::string_view factory, const Hints& hints, const Surroundings& surroundings);

}  // namespace craton::analyzer
