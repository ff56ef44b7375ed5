#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "analyzer/binding.hpp"
#include "cpu-jit/kernels/thread_pool.hpp"

namespace craton::offload {

// Private copies of the arrays that a launch on CPU cores writes. Another thread could see a store to a Java array at
// once, so none is made until the launch is known not to fault.
class Shadows {
 public:
  Shadows(jit::ThreadPool& pool, const analyzer::Binding& binding) : pool_(pool), buffers_(binding.buffers) {}
  Shadows(const Shadows&) = delete;
  Shadows& operator=(const Shadows&) = delete;
  ~Shadows();

  // Returns false if there is no memory for them. Until it is called, the kernel gets the Java arrays themselves.
  bool make();
  // Copies what the kernel wrote, and nothing else, to the Java arrays.
  void commit();

  // Where element 0 of a buffer would be, and its mark.
  uintptr_t elements(size_t buffer) const;
  uintptr_t marks(size_t buffer) const { return shadows_.empty() ? 0 : shadows_[buffer].marks; }

 private:
  struct Shadow {
    uintptr_t elements = 0;
    uintptr_t marks = 0;
  };

  void in_slices(analyzer::Extent extent, const std::function<void(analyzer::Extent)>& action);
  void fill(const analyzer::Buffer& buffer, const Shadow& shadow);
  void commit(const analyzer::Buffer& buffer, const Shadow& shadow);

  jit::ThreadPool& pool_;
  const std::vector<analyzer::Buffer>& buffers_;
  std::vector<Shadow> shadows_;
};

}  // namespace craton::offload
