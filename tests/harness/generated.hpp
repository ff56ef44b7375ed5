#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <functional>
#include <sstream>
#include <string>

#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"
#include "tests/harness/process.hpp"

namespace craton::harness {

// A Java program that a seeded generator has written and compiled. Each line of its output starts with the name of the
// static long method that it is about.
class GeneratedProgram {
 public:
  GeneratedProgram(std::string_view suite, const std::string& generator, std::string main, int seed, int methods,
                   std::vector<std::string> options = {})
      : main_(std::move(main)),
        options_(std::move(options)),
        class_path_(fmt::format("{}:{}:{}", classes(suite), api_jar(), folder.path())) {
    const Outcome generated =
        harness::run({{jdk_tool("java"), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", class_path_, generator,
                       std::to_string(seed), std::to_string(methods), folder.path()}});
    EXPECT_TRUE(generated.ok()) << generated.describe();
    interpreted_ = run({"-Xint"}).out;
  }

  // Runs it with these options, and expects the interpreter's output.
  Outcome compare(std::vector<std::string> options, const Environment& env = {}) const {
    const Outcome outcome = run(std::move(options), env);
    std::istringstream expected(interpreted_);
    std::istringstream actual(outcome.out);
    for (std::string wanted, got; !testing::Test::HasFailure() && std::getline(expected, wanted);) {
      std::getline(actual, got);
      EXPECT_EQ(got, wanted) << source_of(wanted.substr(0, wanted.find(' ')));
    }
    EXPECT_EQ(outcome.out.size(), interpreted_.size());
    return outcome;
  }

  std::string source_of(const std::string& method) const {
    const std::string program = read_file(folder / (main_ + ".java"));
    const size_t start = program.find(" long " + method + "(");
    return start == std::string::npos ? "" : program.substr(start, program.find("}\n\n", start) - start);
  }

  const TempDir folder;

 private:
  Outcome run(std::vector<std::string> args, const Environment& env = {}) const {
    args.insert(args.begin(), launcher());
    args.insert(args.end(), options_.begin(), options_.end());
    args.insert(args.end(), {"-cp", class_path_, main_});
    const Outcome outcome = harness::run({args, env});
    EXPECT_TRUE(outcome.ok() && !outcome.out.empty()) << outcome.describe();
    return outcome;
  }

  const std::string main_;
  const std::vector<std::string> options_;  // For every run.
  const std::string class_path_;
  std::string interpreted_;
};

// CRATONVM_RANDOM_PROGRAMS asks for another number of seeds than `usual`, and CRATONVM_RANDOM_SEED for the first.
inline void for_each_seed(int usual, const std::function<void(int seed)>& check) {
  const auto setting = [](const char* name, int otherwise) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::stoi(value) : otherwise;
  };
  const int first = setting("CRATONVM_RANDOM_SEED", 1);
  for (int seed = first; seed < first + setting("CRATONVM_RANDOM_PROGRAMS", usual); ++seed) {
    SCOPED_TRACE(fmt::format("CRATONVM_RANDOM_SEED={}", seed));
    check(seed);
  }
}

}  // namespace craton::harness
