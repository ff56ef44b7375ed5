#pragma once

#include <gtest/gtest.h>

#include <sstream>
#include <string>

namespace craton::harness {

// `log` is that of -verbose:jit. A method that cannot be compiled is interpreted, which hides a fault in the compiler.
inline void expect_no_compiler_error(const std::string& log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const bool is_by_design = line.ends_with("only the interpreter can run it") || line.ends_with("it is too large") ||
                              line.ends_with("its class has been unloaded");
    EXPECT_TRUE(is_by_design || line.find("stays interpreted") == std::string::npos) << line;
  }
}

}  // namespace craton::harness
