#pragma once

#include <cstddef>

#include "analyzer/binding.hpp"

namespace craton::offload {

// Where element 0 of a buffer's Java array is.
std::byte* java_elements(const analyzer::Buffer& buffer);

// From the first element that a launch may read or write to the last.
analyzer::Extent touched(const analyzer::Buffer& buffer);

// Copies what a launch wrote into the Java array, and touches no other element: another thread may own it.
// `values` and, for a masked buffer, `mask` cover buffer.written.
void write_back(const analyzer::Buffer& buffer, const std::byte* values, const std::byte* mask);

}  // namespace craton::offload
