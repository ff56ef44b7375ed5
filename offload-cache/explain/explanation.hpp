#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyzer/explain/verdict.hpp"

// What --gpu-explain finds. Text from class files stays in modified UTF-8 until it is printed.
namespace craton::offload {

// A loop or a parallel stream; or the method itself, if it is a @GpuKernel and has neither.
struct Finding {
  enum class Kind : uint8_t { Loop, Stream, Method };
  enum class Verdict : uint8_t {
    Eligible,
    Enclosed,  // It runs as part of an eligible loop around it.
    Rejected,
    Excluded,
  };

  Kind kind;
  Verdict verdict;
  std::string where;
  std::string detail = {};                           // How it would run, or the reason given to @GpuExclude.
  std::optional<analyzer::Rejected> rejection = {};  // Set if it is Rejected.
};

struct ExplainedMethod {
  std::string class_name;  // The binary name, with dots.
  std::string name;
  std::string descriptor;
  bool is_kernel = false;
  std::vector<Finding> findings;

  // It has @GpuKernel, and nothing in it would be offloaded.
  bool breaks_its_promise() const;
};

struct UnreadableClass {
  std::string name;
  std::string cause;
};

struct Explanation {
  std::optional<analyzer::Admit> admit;  // As --gpu-admit gave it.
  size_t classes = 0;
  std::vector<ExplainedMethod> methods;
  std::vector<UnreadableClass> unreadable;

  size_t rejected_kernels() const;
};

std::string to_text(const Explanation& explanation);
std::string to_json(const Explanation& explanation);

}  // namespace craton::offload
