#pragma once

#include <cstdlib>
#include <memory>
#include <optional>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "offload-cache/observe/report.hpp"

namespace craton::offload {

// Lets a target run on private copies of the frame and of the arrays that it writes, and keeps the results until the
// CPU has made the same iterations for real.
class DryRun {
 public:
  // Throws std::bad_alloc if there is no room for the copies.
  DryRun(const analyzer::KernelPlan& plan, const analyzer::Frame& frame, const analyzer::Binding& binding);

  // What the target takes in place of the real ones.
  const analyzer::Frame& frame() const { return frame_; }
  const analyzer::Binding& binding() const { return binding_; }

  // The binding that it was made for.
  const analyzer::Binding& real_binding() const { return real_binding_; }

  // Gives the real array what the kernel has written to its copy, if it has one.
  void copy_back(uint64_t reference) const;

  // `slots` are the real frame's, after those iterations. Unless the thread is `alone`, an element that the kernel did
  // not change may be another thread's, and is passed over. Of the Difference, the place and the values are filled in.
  std::optional<Difference> compare(const uint64_t* slots, bool alone) const;

 private:
  // Of a buffer that is written.
  struct Copy {
    size_t buffer;
    std::unique_ptr<void, decltype(&std::free)> array;
    std::vector<std::byte> before;  // Its written extent.
  };

  std::optional<Difference> compare(const Copy& copy, bool alone) const;

  const analyzer::KernelPlan& plan_;
  std::vector<uint64_t> slots_;
  analyzer::Frame frame_;
  const analyzer::Binding real_binding_;
  analyzer::Binding binding_;
  std::vector<Copy> copies_;
};

}  // namespace craton::offload
