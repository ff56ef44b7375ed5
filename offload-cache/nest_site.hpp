#pragma once

#include <vector>

#include "offload-cache/nest_runner.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// A nest whose plans work on the method's own frame.
class NestSite final : public vm::LoopSite {
 public:
  NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest);

  bool enter(vm::Thread& thread, vm::Slot* slots, bool resumed) override;

  // As NestRunner's.
  bool warm_up() { return nest_.enclosed || runner_.warm_up(); }

 private:
  analyzer::Frame frame_of(vm::Slot* slots) const;
  uint64_t fingerprint(const vm::Slot* slots) const;
  NestRunner::Outcome run(vm::Thread& thread, vm::Slot* slots, bool resumed);

  MethodRecord& method_;
  const analyzer::Nest& nest_;
  const std::vector<analyzer::FrameInput> grid_inputs_;
  NestRunner runner_;
};

}  // namespace craton::offload
