#pragma once

#include <gtest/gtest.h>

#include "tests/harness/paths.hpp"

// Ends the current test for want of `what`: as skipped, or as failed under CRATONVM_REQUIRE_TOOLKIT=1.
#define CRATON_MISSING_TOOLKIT(what)                                                                  \
  do {                                                                                                \
    if (::craton::harness::toolkit_required()) GTEST_FAIL() << "needs the CUDA toolkit's " << (what); \
    GTEST_SKIP() << "needs the CUDA toolkit's " << (what);                                            \
  } while (false)

// CRATON_REQUIRE_TOOL("ptxas"); after it, *toolkit_tool("ptxas") is the program's path.
#define CRATON_REQUIRE_TOOL(name)                                             \
  do {                                                                        \
    if (!::craton::harness::toolkit_tool(name)) CRATON_MISSING_TOOLKIT(name); \
  } while (false)
