#include "vm/jni/local_references.hpp"

#include <algorithm>
#include <utility>

namespace craton::vm::jni {
namespace {

constexpr size_t kSmallestFrame = 32;

}  // namespace

LocalReferences::CallFrame::CallFrame(LocalReferences& references) : references_(references) {
  references.push_frame();
  outer_call_depth_ = std::exchange(references.call_depth_, references.frames_.size());
}

LocalReferences::CallFrame::~CallFrame() {
  references_.frames_.resize(std::exchange(references_.call_depth_, outer_call_depth_));
  references_.pop_frame();
}

Object** LocalReferences::add(Object* object) {
  Object*& cell = cells_[free_cell()];
  cell = object;
  return &cell;
}

size_t LocalReferences::free_cell() {
  Frame& frame = frames_.back();
  while (true) {
    while (frame.cursor < top_) {
      if (cells_[frame.cursor++] == nullptr) return frame.cursor - 1;
    }
    if (top_ < frame.limit) break;
    const size_t holes = std::count(cells_.begin() + frame.base, cells_.begin() + top_, nullptr);
    frame.limit = frame.base + std::max(kSmallestFrame, 2 * (top_ - frame.base - holes));
    frame.cursor = frame.base;
  }
  if (top_ == cells_.size()) cells_.push_back(nullptr);
  frame.cursor = ++top_;
  return top_ - 1;
}

void LocalReferences::push_frame() { frames_.push_back({top_, top_, top_ + kSmallestFrame}); }

void LocalReferences::pop_frame() {
  if (frames_.size() == call_depth_) return;
  top_ = frames_.back().base;
  frames_.pop_back();
}

void LocalReferences::for_each(const std::function<void(Object*)>& visit) const {
  for (size_t i = 0; i < top_; ++i) {
    if (cells_[i] != nullptr) visit(cells_[i]);
  }
}

}  // namespace craton::vm::jni
