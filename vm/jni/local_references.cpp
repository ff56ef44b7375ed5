#include "vm/jni/local_references.hpp"

#include <algorithm>

namespace craton::vm::jni {

Object*& LocalReferences::find_free_cell() {
  while (true) {
    while (frame_.cursor < top_) {
      if (Object*& place = cell(frame_.cursor++); place == nullptr) return place;
    }
    if (top_ < frame_.limit) break;
    size_t used = 0;
    for (size_t i = frame_.base; i < top_; ++i) used += cell(i) != nullptr ? 1 : 0;
    frame_.limit = frame_.base + std::max(kSmallestFrame, 2 * used);
    frame_.cursor = frame_.base;
  }
  if (top_ == first_cells_.size() + more_cells_.size()) more_cells_.push_back(nullptr);
  frame_.cursor = ++top_;
  return cell(top_ - 1);
}

void LocalReferences::push_frame() {
  pushed_.push_back(frame_);
  frame_ = empty_frame();
}

void LocalReferences::pop_frame() {
  if (pushed_.size() == call_depth_) return;
  top_ = frame_.base;
  frame_ = pushed_.back();
  pushed_.pop_back();
}

void LocalReferences::for_each(const std::function<void(Object*)>& visit) {
  for (size_t i = 0; i < top_; ++i) {
    if (cell(i) != nullptr) visit(cell(i));
  }
}

}  // namespace craton::vm::jni
