#include "tests/assembler/cases.hpp"

#include <sstream>
#include <stdexcept>

namespace craton::assembler {

std::vector<Case> read_cases(const std::string& text) {
  std::vector<Case> cases;
  std::string prelude;
  std::string title;
  std::string assembly;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("prelude ")) {
      prelude = line.substr(line.find(' ')) + "\n";
    } else if (line.starts_with("== ")) {
      if (!title.empty()) throw std::invalid_argument(title + " expects nothing");
      title = line.substr(3);
      assembly.clear();
    } else if (line.starts_with("-> ")) {
      cases.push_back(
          {title, assemble(assembly.starts_with("class ") ? assembly : prelude + assembly), line.substr(3)});
      title.clear();
    } else {
      assembly += line + "\n";
    }
  }
  return cases;
}

}  // namespace craton::assembler
