#include "analyzer/admit/streams.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>
#include <sstream>

#include "tests/harness/golden.hpp"
#include "tests/ir/classes.hpp"

namespace craton::analyzer {
namespace {

TEST(StreamVerdicts, AreThoseMarkedInTheSource) {
  const harness::OwnedClass file = harness::compiled_class("analyzer", "Pipelines");
  std::map<std::string, std::string> found;
  for (const classfile::MethodInfo& method : file->methods) {
    for (const StreamVerdict& verdict : judge_streams(*file, method)) {
      found[verdict.where] = verdict.rejected ? verdict.rejected->cause : verdict.pipeline;
    }
  }
  std::map<std::string, std::string> marked;
  std::istringstream source(harness::read_file(harness::source_path("tests/analyzer/java/Pipelines.java")));
  constexpr std::string_view kArrow = "// -> ";
  int number = 1;
  for (std::string line; std::getline(source, line); ++number) {
    if (const size_t arrow = line.find(kArrow); arrow != std::string::npos) {
      marked[fmt::format("Pipelines.java:{}", number)] = line.substr(arrow + kArrow.size());
    }
  }
  EXPECT_EQ(found, marked);
}

TEST(StreamVerdicts, ALambdaBelongsToTheMethodThatHoldsIt) {
  const harness::OwnedClass file = harness::compiled_class("analyzer", "Pipelines");
  std::vector<std::string_view> holders;
  for (const classfile::MethodInfo& method : file->methods) {
    if (!judge_streams(*file, method).empty()) holders.push_back(source_method_of(*file, method).name);
  }
  EXPECT_EQ(holders, (std::vector<std::string_view>{"eligible", "rejected", "nested"}));
}

}  // namespace
}  // namespace craton::analyzer
