#pragma once

#include "offload-cache/sites/governed_site.hpp"

namespace craton::offload {

// A nest whose plans work on the method's own frame.
class NestSite final : public GovernedSite {
 public:
  NestSite(const Targets& targets, MethodRecord& method, const analyzer::Nest& nest);

  bool enter(vm::Thread& thread, vm::Slot* slots, bool resumed) override;

  // As NestRunner's.
  bool warm_up() { return nest_.enclosed || runner_.warm_up(); }

 private:
  analyzer::Frame frame_of(vm::Slot* slots) const;
  Outcome run(vm::Thread& thread, vm::Slot* slots, SiteCall& call) override;

  MethodRecord& method_;
  const analyzer::Nest& nest_;
  NestRunner runner_;
};

}  // namespace craton::offload
