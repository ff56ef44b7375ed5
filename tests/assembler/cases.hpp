#pragma once

#include <string>
#include <vector>

#include "tests/assembler/assembler.hpp"

namespace craton::assembler {

// One test in a file of them, which reads:
//
//   == TITLE
//   assembly, in which the class under test is called T
//   -> EXPECTED
struct Case {
  std::string title;
  std::vector<Class> classes;
  std::string expected;
};

// A line "prelude ASSEMBLY" goes in front of each case after it that does not start with a class of its own.
std::vector<Case> read_cases(const std::string& text);

}  // namespace craton::assembler
