// Usage: fuzz-seeds FOLDER
// Writes the class under test of each of the verifier's cases into FOLDER.

#include <fmt/core.h>

#include "tests/assembler/cases.hpp"
#include "tests/harness/files.hpp"
#include "tests/harness/paths.hpp"

int main(int argc, char** argv) try {
  using namespace craton;
  if (argc != 2) throw std::invalid_argument("usage: fuzz-seeds FOLDER");
  int count = 0;
  for (const std::string& file : harness::list_files(harness::source_path("tests/verifier/cases"))) {
    for (const assembler::Case& test : assembler::read_cases(harness::read_file(file))) {
      for (const auto& [name, bytes, in_parent] : test.classes) {
        if (name == "T")
          harness::write_file(fmt::format("{}/case-{}", argv[1], count++), std::string(bytes.begin(), bytes.end()));
      }
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fuzz-seeds: %s\n", error.what());
  return 1;
}
