#include "ir/passes/pipeline.hpp"

#include <fnmatch.h>

#include <cstdlib>
#include <utility>

#include "classfile/modified_utf8.hpp"
#include "ir/core/printer.hpp"
#include "ir/core/verifier.hpp"
#include "ir/passes/passes.hpp"
#include "support/assert.hpp"
#include "support/log.hpp"

namespace craton::ir {
namespace {

constexpr Logger kLog("ir");

// Compilers' threads may outlive static destructors.
std::string& printed_pattern = *new std::string;
thread_local const CurrentMethod* current = nullptr;

bool verifies() {
#ifdef CRATON_ASSERTIONS
  static const bool is_asked = std::getenv("CRATONVM_VERIFY_IR") != nullptr;
  return is_asked;
#else
  return false;
#endif
}

}  // namespace

void print_steps_of(std::string pattern) {
  raise_log_level(kLog, LogLevel::Info);
  printed_pattern = std::move(pattern);
}

CurrentMethod::CurrentMethod(std::string method)
    : name(std::move(method)),
      is_printed(!printed_pattern.empty() &&
                 fnmatch(printed_pattern.c_str(), classfile::to_standard_utf8(name).c_str(), 0) == 0),
      outer_(std::exchange(current, this)) {}

CurrentMethod::~CurrentMethod() { current = outer_; }

void after_step(std::string_view name, const Function& fn) {
  const bool prints = current != nullptr && current->is_printed;
  if (!prints && !verifies()) return;
  Function reachable = fn;
  if (reverse_postorder(fn).size() != fn.blocks.size()) compact(reachable);
  const std::string_view method = current != nullptr ? current->name : std::string_view("a function");
  if (std::string text = prints ? print(reachable) : ""; prints && text != current->last_printed) {
    kLog.log(LogLevel::Info, "{} after {}:\n{}", method, name, text);
    current->last_printed = std::move(text);
  }
  if (!verifies()) return;
  const Result<void> verified = verify(reachable);
  if (!verified) kLog.log(LogLevel::Error, "{} after {}: {}", method, name, verified.error().message);
  CRATON_ASSERT(static_cast<bool>(verified), "each step leaves valid IR");
}

}  // namespace craton::ir
