#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/flatten/objects/heap.hpp"
#include "analyzer/flatten/objects/raw_range.hpp"
#include "ir/inlining/inliner.hpp"
#include "loops/exact_division.hpp"

namespace craton::analyzer::flat {

// Inlines everything that a loop calls. What a kernel cannot do is a dead end, which the CPU takes.
class Translator final : public ir::Inliner {
 public:
  Translator(World& world, Inspector* inspector, const Method& method, const ir::Body& body, ir::LoopId loop);

  // The loop in the form that extract_loop gives, but not yet optimised. Throws CannotFlatten.
  ir::Function flatten();

  Members& members() { return members_; }
  const std::vector<Method>& callees() const { return callees_; }
  const std::vector<Rejected>& obstacles() const { return code_.obstacles; }
  // The calls whose targets have been supposed to be harmless.
  const std::vector<std::string>& unknown_calls() const { return unknown_calls_; }

 private:
  void attempt();
  void enter_root();
  void locate(ir::ValueId id) override;
  Value receive(ir::ValueId id) override;
  std::optional<double> weigh_branch(const ir::Inst& branch, ir::ValueId condition) override;
  void take_switch(const ir::Inst& inst, ir::ValueId key) override;
  void take_throw(const ir::Inst& inst) override;
  std::optional<std::vector<Value>> take_edge(ir::BlockId from, ir::BlockId to) override;
  void note_dead_end(ir::BlockId block) override;
  bool is_users() const { return is_root() || is_written_by_user(world_, top_->method); }
  Source source() const { return {file(), *top_->method.info}; }

  // linking.cpp
  Value translate(const ir::Inst& inst, Values operands) override;
  ClassId link_class(const ir::Inst& inst) override;
  Field link_field(const ir::Inst& inst) override;
  // Of a class of the JDK's, which may have inherited it.
  Field field_named(ClassId klass, std::string_view name);
  Value monitor_of_class(ClassId /*klass*/) override { return Value::of({Referent::Kind::Opaque}); }

  // calls.cpp
  Value call_named(const Method& from, uint16_t index, classfile::ReferenceKind kind, Values arguments);
  Value call(const Method& declared, Values arguments) override;
  Value call_unselected(const Method& resolved, Values arguments) override;
  Value for_each_receiver(const Value& receiver, const Method& resolved,
                          const std::function<Value(const Value&)>& arm) override;
  Value call_unknown(const Method& resolved, Values arguments);
  Value suppose_harmless(const Method& resolved, const std::string& name, Values arguments);
  std::optional<Value> call_known(const classfile::MemberRef& method, Values arguments);
  const ir::Body& body_to_inline(const Method& method, Values arguments);

  // atomics.cpp and buffers.cpp. There is no result for a call that they have nothing to say about.
  std::optional<Value> access_own_field(ir::Intrinsic::Kind kind, Values arguments);
  std::optional<Value> call_shared_atomic(const Method& target, Values arguments);
  bool is_result_used() const;
  std::optional<Value> call_for_buffer(const Method& target, Values arguments);
  std::optional<Value> access_buffer(const Method& accessor, Values arguments);
  bool is_buffer(ClassId klass);

  // segments.cpp
  std::optional<Value> call_for_segment(const classfile::MemberRef& method, Values arguments);
  Value slice_segment(Values arguments);
  Value access_segment(std::string_view accessor, ir::Element carrier, Values arguments);
  // Checks all but the bounds of the memory, for `count` accesses one after another, and gives the first one's place.
  RawPlace place_in_segment(const Value& whole_or_slice, ValueLayout layout, ir::ValueId where, bool is_indexed,
                            int32_t count = 1);
  // Of an object that must be the same in every iteration.
  PathId fixed_path_of(const Value& reference, const std::string& what, const std::string& fix);
  InputId window_for(PathId segment, ir::ValueId offset);
  // The quotient, after a check that there is no remainder.
  ir::ValueId divide_aligned(ir::ValueId offset, int64_t alignment);
  void simplify_divisions(ir::Function& fn);

  // vector_calls.cpp
  class VectorCall;
  Value call_for_vector(const Method& method, Values arguments);

  // lambdas.cpp
  struct LambdaSite {
    Method from;
    std::string_view name;
    std::string_view erased;        // The interface method's descriptor,
    std::string_view instantiated;  // and the same with its type arguments.
    classfile::MethodHandleRef target;
  };
  Value make_lambda(uint16_t index, Values captures);
  Value call_lambda(const Referent& lambda, const Method& resolved, Values arguments);
  Value adapt(ClassId from, const Value& value, std::string_view type, std::string_view wanted);
  Value box(const Value& primitive, classfile::Type type);

  const Directives& directives_;
  const Method root_method_;
  const ir::Body& root_body_;
  const ir::LoopId root_loop_;
  Code code_;
  Members members_;
  Heap heap_;
  std::map<ir::ValueId, uint32_t> slots_;  // Of the values that the root loop takes from the frame.
  std::map<const classfile::MethodInfo*, std::unique_ptr<ir::Body>> bodies_;
  std::map<SiteId, LambdaSite> lambdas_;
  std::vector<Method> callees_;
  std::vector<std::string> unknown_calls_;
  std::vector<ir::ExactDivision> divisions_;
};

}  // namespace craton::analyzer::flat
