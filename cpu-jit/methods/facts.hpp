#pragma once

#include <map>
#include <memory>
#include <optional>

#include "ir/function.hpp"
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

// A method in the IR, with what lowering needs to know of its loops.
struct Body {
  struct LoopFacts {
    bool needs_poll = true;
    std::vector<ir::ValueId> arrays;  // Made before the loop, and indexed in it.
  };

  ir::Function fn;
  std::map<ir::BlockId, LoopFacts> loops;  // By header. A cycle with two ways in has the defaults.
  // The sites whose loops lie around the one where this body starts. Control comes into the middle of such a loop, so
  // its header may have lost phis, or be no header at all.
  std::vector<const vm::LoopSite*> enclosing_sites;
};

inline uint32_t start_of(const ir::Function& fn, ir::BlockId block) { return fn[fn.blocks[block].insts[0]].bci; }

// Whether an edge from that block to the site's header continues its loop.
bool is_latch(const ir::Function& fn, ir::BlockId block, const vm::LoopSite& site);

// Null if the method is beyond the IR.
std::unique_ptr<Body> build_body(const vm::Method& method, std::optional<uint32_t> loop_bci);

}  // namespace craton::jit
