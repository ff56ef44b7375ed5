#pragma once

#include <map>
#include <memory>
#include <optional>

#include "ir/core/function.hpp"
#include "vm/runtime/offload_hook.hpp"

// What the compiler can learn of classes and methods without loading or running anything.
namespace craton::jit {

// The class that a descriptor names for `from`, if that is loaded and the verifier holds values to it.
vm::Class* bound_for(const vm::Class& from, std::string_view descriptor);
bool has_no_subtypes(const vm::Class& klass);

// Whether a member of the JDK has that annotation of jdk.internal.vm.annotation.
bool has_vm_annotation(const vm::Member& member, const classfile::Attributes& attributes, std::string_view name);

// Whether a value of the field, other than the default, is its last.
bool is_stable(const vm::Field& field);
bool is_settled(const vm::Field& field);

// The method that a call runs on that class, if that is known already.
vm::Method* known_target(vm::Class& receiver, vm::Method& resolved);

// Methods whose frames the VM looks into, and that must therefore stay in the interpreter.
bool must_be_interpreted(const vm::Method& method);

// An Int that moves by a constant step towards a bound, and is tested in the header: the loop goes on while
// `phi <condition> bound`. The bound need not be invariant.
struct Counter {
  ir::ValueId phi;
  ir::ValueId bound;
  ir::Condition condition;
  int32_t step;

  // With a bound beyond this, the last step could overflow.
  int64_t furthest_bound() const {
    const int64_t slack = ir::is_inclusive(condition) ? 0 : 1;
    return step > 0 ? int64_t{INT32_MAX} - step + slack : int64_t{INT32_MIN} - step - slack;
  }
  bool may_wrap(int64_t value) const { return step > 0 ? value > furthest_bound() : value < furthest_bound(); }
};

// A method in the IR, with what lowering needs to know of its loops.
struct Body {
  struct LoopFacts {
    bool may_wrap = true;                // Its counter, unless a predicate rules that out.
    std::vector<ir::ValueId> arrays;     // Made before the loop, and indexed in it.
    std::optional<Counter> counter;      // Only of an innermost loop.
    std::map<ir::BlockId, bool> blocks;  // If it has a counter: its blocks, and whether each iteration runs them.
  };

  ir::Function fn;
  std::map<ir::BlockId, LoopFacts> loops;  // By header. A cycle with two ways in has the defaults.
  // The sites whose loops lie around the one where this body starts. Control comes into the middle of such a loop, so
  // its header may have lost phis, or be no header at all.
  std::vector<const vm::LoopSite*> enclosing_sites;
  ir::BlockId outer_header = ir::kNoBlock;  // See separate_outer_loops.
};

inline uint32_t start_of(const ir::Function& fn, ir::BlockId block) { return fn[fn.blocks[block].insts[0]].bci; }

// Whether an edge from that block to the site's header continues its loop.
bool is_latch(const ir::Function& fn, ir::BlockId block, const vm::LoopSite& site);

// Null if the method is beyond the IR.
std::unique_ptr<Body> build_body(const vm::Method& method, std::optional<uint32_t> loop_bci);

}  // namespace craton::jit
