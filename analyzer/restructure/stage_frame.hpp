#pragma once

#include <string>
#include <vector>

#include "analyzer/explain/source.hpp"
#include "analyzer/kernel/host_plan.hpp"

namespace craton::analyzer {

// Lays out the frame that bind/sequence.hpp describes.
struct StageFrame {
  // `fn` is the nest as it is written.
  StageFrame(const Source& source, const ir::Function& fn, uint32_t header_bci) {
    for (const ir::Inst& inst : fn.insts) {
      if (inst.op == ir::Op::State) names.resize(std::max(names.size(), inst.operands.size()));
      if (inst.op != ir::Op::Param) continue;
      names.resize(std::max<size_t>(names.size(), inst.immediate + 1));
      names[inst.immediate] = source.variable(inst.immediate, header_bci);
    }
    trips = add("the number of iterations");
    iteration = add("the iteration's number");
    hoisted_iteration = add("the iteration's number");
  }

  uint32_t add(std::string name) {
    names.push_back(std::move(name));
    return names.size() - 1;
  }

  // `length` is a Long of `lengths`.
  uint32_t add_temporary(ir::Element element, HostId length, std::string name) {
    temporaries.push_back({add(std::move(name)), element, length});
    return temporaries.back().slot;
  }

  std::vector<std::string> names;  // By slot.
  uint32_t trips;
  uint32_t iteration;
  uint32_t hoisted_iteration;
  HostCode lengths;
  std::vector<HostPlan::Temporary> temporaries;
};

}  // namespace craton::analyzer
