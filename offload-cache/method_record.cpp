#include "offload-cache/method_record.hpp"

#include "classfile/modified_utf8.hpp"

namespace craton::offload {

using classfile::to_standard_utf8;

MethodRecord::MethodRecord(const vm::Method& method, analyzer::Verdict verdict, analyzer::LaunchHints hints)
    : verdict_(std::move(verdict)),
      hints_(hints),
      frame_slots_(method.info->code->max_locals + method.info->code->max_stack) {
  decision_.class_name = to_standard_utf8(method.holder->java_name());
  decision_.name = to_standard_utf8(method.name);
  decision_.descriptor = to_standard_utf8(method.descriptor);
  decision_.detail = to_standard_utf8(analyzer::describe(verdict_));
  if (const auto* rejected = std::get_if<analyzer::Rejected>(&verdict_)) {
    decision_.reason = analyzer::name_of(rejected->reason);
  }
  title_ = short_title() + decision_.descriptor;
}

void MethodRecord::count(const Counters& more) {
  const std::scoped_lock lock(mutex_);
  decision_.counters += more;
}

Decision MethodRecord::decision() const {
  const std::scoped_lock lock(mutex_);
  return decision_;
}

}  // namespace craton::offload
