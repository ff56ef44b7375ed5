#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "cpu-jit/simd/kernel.hpp"
#include "cpu-jit/simd/thread_pool.hpp"
#include "offload-cache/kernels/marshaller.hpp"
#include "offload-cache/kernels/scratch_block.hpp"

namespace craton::offload {

// Private copies of the arrays that a launch on CPU cores writes. Another thread could see a store to a Java array at
// once, so none is made until the launch is known to hold. A histogram has private bins for each of `seats` threads.
class Shadows {
 public:
  Shadows(jit::ThreadPool& pool, const analyzer::KernelPlan& plan, const analyzer::Binding& binding, int seats)
      : pool_(pool),
        buffers_(binding.buffers),
        is_tentative_(jit::is_tentative(plan)),
        seats_(seats),
        shadows_(buffers_.size()) {}

  // What they would take, with one seat.
  static Copies price(const analyzer::KernelPlan& plan, const analyzer::Binding& binding);

  // Returns false if there is no memory for them.
  bool make();
  // How many elements of the scattered arrays the kernel has marked.
  int64_t count_scattered();
  // Copies what the kernel wrote, and nothing else, to the Java arrays.
  void commit();

  // Where element 0 of a buffer would be, in the Java array itself if it needs no shadow; and its mark.
  uintptr_t elements(size_t buffer, int seat) const;
  uintptr_t marks(size_t buffer) const { return shadows_[buffer].marks; }

 private:
  struct Shadow {
    uintptr_t elements = 0;
    uintptr_t marks = 0;
    size_t bytes_per_seat = 0;
  };

  static bool has_shadow(const analyzer::Buffer& buffer, bool is_tentative) {
    return !buffer.written.empty() && (is_tentative || buffer.fold);
  }
  bool has_shadow(const analyzer::Buffer& buffer) const { return has_shadow(buffer, is_tentative_); }
  void in_slices(analyzer::Extent extent, const std::function<void(analyzer::Extent)>& action);
  void fill(const analyzer::Buffer& buffer, const Shadow& shadow);
  void commit(const analyzer::Buffer& buffer, const Shadow& shadow);

  jit::ThreadPool& pool_;
  const std::vector<analyzer::Buffer>& buffers_;
  const bool is_tentative_;
  const int seats_;
  std::vector<Shadow> shadows_;
  ScratchBlock memory_;
};

}  // namespace craton::offload
