#pragma once

#include <map>
#include <string>
#include <vector>

#include "cpu-jit/simd/divergence.hpp"
#include "cpu-jit/simd/lanes.hpp"
#include "loops/induction.hpp"
#include "loops/strides.hpp"

// In `sum += m[row * n + k] * x[k]` each lane walks along a row of its own. A gather would take one element from each
// row on every trip. It is several times faster to load a piece of each row now and then, and to transpose those.
namespace craton::jit {

// A Load that is made on every trip of a loop, each time of the next element. All lanes make the same trips.
struct TransposedLoad {
  ir::CountedLoop counted;
  ir::BlockId preheader;
  ir::Polynomial first;  // The subscript on the first trip.
};

// By Load.
using TransposedLoads = std::map<ir::ValueId, TransposedLoad>;

TransposedLoads find_transposed_loads(const analyzer::KernelPlan& plan, const Divergence& divergence,
                                      VectorSet vectors);

// Writes one such Load.
class Transposer {
 public:
  Transposer(const Lanes& lanes, ir::Element element, ir::Type counter);

  // In the preheader.
  void begin(const std::string& start) const { lanes_.out.set(start_, start); }
  // `firsts` has the address of each lane's first element. `counter` and `bound` are scalars.
  std::string load(std::string firsts, const std::string& counter, const std::string& bound, const Mask& mask) const;

 private:
  std::vector<std::string> load_pieces(const std::string& firsts, const std::string& made,
                                       const std::string& left) const;
  std::vector<std::string> transpose(std::vector<std::string> pieces) const;

  const Lanes& lanes_;
  const ir::Element element_;
  const int piece_;  // How many elements of a row are loaded at once.
  const Variable start_;
  const Variable columns_;  // What the next trips need.
};

}  // namespace craton::jit
