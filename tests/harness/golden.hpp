#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <string>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

namespace craton::harness {

// Compares text with a file of the source tree. With CRATONVM_UPDATE_GOLDENS=1 it rewrites the file first.
inline void expect_golden(const std::string& relative_path, const std::string& text) {
  if (std::getenv("CRATONVM_UPDATE_GOLDENS") != nullptr) write_file(source_path(relative_path), text);
  EXPECT_EQ(text, read_file(source_path(relative_path))) << relative_path;
}

}  // namespace craton::harness
