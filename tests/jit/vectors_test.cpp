// The Vector API gives the bits of its Java code, and allocates nothing where its values stay in compiled code.

#include <gtest/gtest.h>

#include "tests/harness/generated.hpp"
#include "tests/harness/jdks.hpp"
#include "tests/harness/text.hpp"

namespace craton::harness {
namespace {

class Vectors : public testing::TestWithParam<int> {};

TEST_P(Vectors, DoWhatTheirJavaCodeDoesInRegisters) {
  CRATON_USE_JDK(GetParam());
  for_each_seed(1, [](int seed) {
    constexpr int kMethods = 24;
    const GeneratedProgram program("random-methods", "VectorGenerator", "Vectors", seed, kMethods,
                                   {"--add-modules=jdk.incubator.vector", "-Xmx32m"});
    const std::string log = program.compare({"-Xbatch", "--jit-tier", "llvm", "-verbose:jit"}).err;
    EXPECT_FALSE(contains(log, " is refused by ")) << log;
    for (int i = 0; i < kMethods; ++i) {
      const std::string method = fmt::format("method{}", i);
      const std::string source = program.source_of(method);
      EXPECT_TRUE(contains(log, fmt::format("compiled Vectors.{}(", method))) << source;
      EXPECT_TRUE(contains(source, "// allocates") || contains(log, method + " allocates nothing")) << source;
    }
    program.compare({"-Xbatch", "--jit-stress-deopt", "-XX:+VerifyAfterGC"});
  });
}

INSTANTIATE_TEST_SUITE_P(Jdks, Vectors, testing::ValuesIn(kJdkFeatures), testing::PrintToStringParamName());

}  // namespace
}  // namespace craton::harness
