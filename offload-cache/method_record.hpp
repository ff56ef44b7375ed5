#pragma once

#include <mutex>
#include <string>

#include "analyzer/annotations.hpp"
#include "analyzer/verdict.hpp"
#include "offload-cache/report.hpp"
#include "vm/runtime/class.hpp"

namespace craton::offload {

// What was decided about a method, and what has come of it. Safe from any thread.
class MethodRecord {
 public:
  MethodRecord(const vm::Method& method, analyzer::Verdict verdict, analyzer::LaunchHints hints);

  const std::string& title() const { return title_; }  // "VectorAdd.add([I[I[I)V"
  std::string short_title() const { return decision_.class_name + "." + decision_.name; }
  const std::string& detail() const { return decision_.detail; }
  const analyzer::Eligible* eligible() const { return std::get_if<analyzer::Eligible>(&verdict_); }
  const analyzer::LaunchHints& hints() const { return hints_; }
  size_t frame_slots() const { return frame_slots_; }

  void count(const Counters& more);
  Decision decision() const;

 private:
  const analyzer::Verdict verdict_;
  const analyzer::LaunchHints hints_;
  const size_t frame_slots_;
  std::string title_;
  mutable std::mutex mutex_;  // For decision_.counters; the rest never changes.
  Decision decision_;
};

}  // namespace craton::offload
