#include "vm/runtime/frames.hpp"

#include <utility>

#include "vm/runtime/code.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {

int32_t StackEntry::line() const {
  if (!method->info->code) return method->is(classfile::kNative) ? -2 : -1;
  const classfile::ClassFile& file = *method->latest_source().file;
  return file.line_of(*file.methods[method->index].code, bci).value_or(-1);
}

StackWalk::StackWalk(const Thread& thread) : frame_(thread.frame), end_(thread.frames_end) {}

std::optional<StackEntry> StackWalk::next() {
  while (site_ == nullptr) {
    if (record_ != nullptr) {
      site_ = std::exchange(record_, record_->caller)->site;
      break;
    }
    if (frame_ == end_) return std::nullopt;
    const Frame& frame = *frame_++;
    if (frame.method != nullptr) return StackEntry{frame.method, frame.ip != nullptr ? origin_of(frame).bci : 0U};
    record_ = frame.calls;
  }
  const CallSite& site = *std::exchange(site_, site_->inlined_at);
  return StackEntry{site.method, site.bci};
}

}  // namespace craton::vm
