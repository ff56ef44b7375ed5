#include "offload-cache/observe/method_record.hpp"

#include <utility>

#include "classfile/modified_utf8.hpp"
#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {
namespace {

using classfile::to_standard_utf8;

constexpr uint64_t Counters::* kCountsOfExecutions[] = {&Counters::gpu_launches, &Counters::cpu_parallel_runs,
                                                        &Counters::deopts, &Counters::guard_failures,
                                                        &Counters::splits};
thread_local Counters* counted_by_slices = nullptr;

}  // namespace

MethodRecord::MethodRecord(const vm::Method& method, std::optional<analyzer::Verdict> verdict)
    : verdict_(std::move(verdict)), frame_slots_(method.info->code->max_locals + method.info->code->max_stack) {
  decision_.class_name = to_standard_utf8(method.holder->java_name());
  decision_.name = to_standard_utf8(method.name);
  decision_.descriptor = to_standard_utf8(method.descriptor);
  title_ = short_title() + decision_.descriptor;
  if (verdict_) adopt(*verdict_);
}

bool MethodRecord::adopt(const analyzer::Verdict& verdict) {
  const auto* const rejected = std::get_if<analyzer::Rejected>(&verdict);
  return adopt(analyzer::describe(verdict), rejected != nullptr ? analyzer::name_of(rejected->reason) : "");
}

bool MethodRecord::adopt(std::string_view detail, std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  if (!decision_.detail.empty() && !(decision_.reason && reason.empty())) return false;
  decision_.detail = to_standard_utf8(detail);
  decision_.reason = reason.empty() ? std::nullopt : std::optional<std::string>(reason);
  return true;
}

void MethodRecord::announce() const {
  if (const std::optional<Decision> decided = decision()) {
    kDecisions.log(LogLevel::Info, "gpu offload: {} -> {}", title_, decided->detail);
  }
}

void MethodRecord::revise(const analyzer::Verdict& verdict) {
  if (adopt(verdict)) announce();
}

void MethodRecord::add_stream(std::string_view detail, std::string_view reason) {
  kDecisions.log(LogLevel::Info, "gpu offload: {} -> {}", title_, to_standard_utf8(detail));
  adopt(detail, reason);
}

MethodRecord::Slice::Slice(Counters& counted) : outer_(std::exchange(counted_by_slices, &counted)) {}

MethodRecord::Slice::~Slice() { counted_by_slices = outer_; }

void MethodRecord::count(Counters more) {
  if (counted_by_slices != nullptr) {
    for (const auto counter : kCountsOfExecutions) {
      if (more.*counter != 0 && std::exchange(counted_by_slices->*counter, 1) != 0) more.*counter = 0;
    }
  }
  const std::scoped_lock lock(mutex_);
  decision_.counters += more;
}

std::optional<Decision> MethodRecord::decision() const {
  const std::scoped_lock lock(mutex_);
  if (decision_.detail.empty()) return std::nullopt;
  return decision_;
}

}  // namespace craton::offload
