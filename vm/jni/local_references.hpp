#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <vector>

#include "vm/runtime/object.hpp"

namespace craton::vm::jni {

// The cells behind one thread's local references, as a stack of frames. A cell never moves. Deleting a reference
// only nulls its cell; a frame looks for such holes each time it has doubled.
class LocalReferences {
 public:
  // The frame of one native call. It ends the frames that the call pushed and forgot, too.
  class CallFrame {
   public:
    explicit CallFrame(LocalReferences& references);
    CallFrame(const CallFrame&) = delete;
    CallFrame& operator=(const CallFrame&) = delete;
    ~CallFrame();

   private:
    LocalReferences& references_;
    size_t outer_call_depth_;
  };

  LocalReferences() { push_frame(); }

  Object** add(Object* object);
  void push_frame();
  // Does nothing unless the current native call pushed the innermost frame itself.
  void pop_frame();
  void for_each(const std::function<void(Object*)>& visit) const;

 private:
  struct Frame {
    size_t base;
    size_t cursor;  // Where the search for a hole goes on.
    size_t limit;   // The frame grows this far before the search starts again.
  };

  size_t free_cell();

  std::deque<Object*> cells_;
  size_t top_ = 0;
  std::vector<Frame> frames_;
  size_t call_depth_ = 1;  // The number of frames up to that of the current native call.
};

}  // namespace craton::vm::jni
