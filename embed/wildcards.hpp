#pragma once

#include <string>
#include <string_view>

namespace craton::embed {

// Replaces each element "*" or "folder/*" of a class path with that folder's jars, in the order of their names.
std::string expand_wildcards(std::string_view class_path);

}  // namespace craton::embed
