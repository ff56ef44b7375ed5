#pragma once

#include <array>
#include <cstddef>
#include <deque>
#include <functional>
#include <utility>
#include <vector>

#include "vm/runtime/object.hpp"

namespace craton::vm::jni {

// The cells behind one thread's local references, as a stack of frames. A cell never moves. Deleting a reference
// only nulls its cell; a frame looks for such holes each time it has doubled.
class LocalReferences {
  struct Frame {
    size_t base;
    size_t cursor;  // Where the search for a hole goes on.
    size_t limit;   // The frame grows this far before the search starts again.
  };

 public:
  // The frame of one native call. It ends the frames that the call pushed and forgot, too.
  class CallFrame {
   public:
    explicit CallFrame(LocalReferences& references)
        : references_(references),
          top_(references.top_),
          outer_(std::exchange(references.frame_, references.empty_frame())),
          outer_call_depth_(std::exchange(references.call_depth_, references.pushed_.size())) {}
    CallFrame(const CallFrame&) = delete;
    CallFrame& operator=(const CallFrame&) = delete;
    ~CallFrame() {
      references_.pushed_.resize(std::exchange(references_.call_depth_, outer_call_depth_));
      references_.frame_ = outer_;
      references_.top_ = top_;
    }

   private:
    LocalReferences& references_;
    const size_t top_;
    const Frame outer_;
    const size_t outer_call_depth_;
  };

  Object** add(Object* object) {
    const bool is_next = frame_.cursor == top_ && top_ < frame_.limit && top_ < first_cells_.size();
    if (is_next) frame_.cursor = ++top_;
    Object*& place = is_next ? first_cells_[top_ - 1] : find_free_cell();
    place = object;
    return &place;
  }

  void push_frame();
  // Does nothing unless the current native call pushed the innermost frame itself.
  void pop_frame();
  void for_each(const std::function<void(Object*)>& visit);

 private:
  static constexpr size_t kSmallestFrame = 32;

  Frame empty_frame() const { return {top_, top_, top_ + kSmallestFrame}; }
  Object*& cell(size_t index) {
    return index < first_cells_.size() ? first_cells_[index] : more_cells_[index - first_cells_.size()];
  }
  Object*& find_free_cell();

  std::array<Object*, kSmallestFrame> first_cells_ = {};
  std::deque<Object*> more_cells_;
  size_t top_ = 0;
  Frame frame_ = empty_frame();
  std::vector<Frame> pushed_;  // Those that push_frame has covered. A CallFrame keeps the one that it covers.
  size_t call_depth_ = 0;      // How many of them there were when the current native call began.
};

}  // namespace craton::vm::jni
