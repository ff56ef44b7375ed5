#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analyzer/flatten/objects.hpp"
#include "classfile/bytecode.hpp"
#include "ir/inlining/body.hpp"

namespace craton::analyzer::flat {

// Walks the IR of a loop and of the methods that it calls, and has Code write what each instruction comes to.
class Translator {
 public:
  Translator(World& world, Surveyor* surveyor, const Method& method, const ir::Body& body, ir::LoopId loop);

  // The loop in the form that extract_loop gives, but not yet optimised. Throws Hopeless.
  ir::Function translate();

  Members& members() { return members_; }
  const std::vector<Rejected>& obstacles() const { return code_.obstacles; }
  const std::vector<SourceLine>& inlined_lines() const { return code_.inlined_lines; }
  // The calls whose targets have been supposed to be harmless.
  const std::vector<std::string>& unknown_calls() const { return unknown_calls_; }

 private:
  struct OpenLoop {
    Arrival header;
    uint32_t began;
  };

  // One inlined copy of a method.
  struct Activation {
    Activation* caller;
    Method method;
    const ir::Body& body;
    ContextId context;
    ContextId outer_loop;  // Where it was called.
    uint32_t outer_depth;
    std::span<const Value> arguments = {};
    std::string library_call = {};  // As in Code.
    std::vector<Value> values = {};
    std::map<ir::BlockId, std::vector<Arrival>> arrivals = {};
    std::map<ir::BlockId, OpenLoop> open_loops = {};
    std::vector<Arrival> returns = {};
    ir::ValueId current = ir::kNoValue;
  };

  void attempt();
  void enter_root();
  void run(ir::BlockId first);
  void note_obstructed_loops(ir::BlockId block);
  bool is_taken_as_entered(const ir::Loop& loop) const;
  void begin_block(ir::BlockId block, std::vector<Arrival> arrivals);
  void locate(ir::ValueId inst);
  void translate(ir::ValueId id);
  void end_block(ir::BlockId block, const ir::Inst& inst);
  void fork(ir::BlockId block, ir::ValueId condition);
  void dispatch(ir::BlockId block, const ir::Inst& inst);
  void go_to(ir::BlockId from, ir::BlockId to);
  void repeat(ir::BlockId header, std::vector<Value> values);
  void note_throw(ir::BlockId doomed);
  const Value& value_of(ir::ValueId id);
  std::vector<Value> operands_of(const ir::Inst& inst);
  ContextId context_for(ContextId parent, uint32_t bci, const void* what);
  ContextId loop_at(ir::BlockId block);
  std::vector<ContextId> loops_around(ir::BlockId block);  // From the innermost, through all callers.
  Origin origin();
  bool is_root() const { return top_->caller == nullptr; }
  // Whether the user wrote it: it is neither the JDK's, nor of the class that the JDK makes for a lambda.
  bool is_users(const Method& method) const;
  const classfile::ClassFile& file() const { return *world_.file_of(top_->method.holder); }
  Source source() const { return {file(), *top_->method.info}; }

  // bytecodes.cpp
  Value translate_bytecode(const ir::Inst& inst, std::span<const Value> operands);
  Value access_field(const classfile::Instruction& in, std::span<const Value> operands);
  Value instantiate(uint16_t index);
  Value make_array(const std::string& descriptor, ClassId klass, std::span<const Value> lengths);
  ClassId resolve_class(uint16_t index);
  [[noreturn]] void abandon_unlinked(std::string_view name);

  // calls.cpp
  Value translate_call(const ir::Inst& inst, const classfile::Instruction& in, std::span<const Value> arguments);
  Value call(ClassId from, uint16_t index, classfile::ReferenceKind kind, std::span<const Value> arguments);
  Value call_virtual(const Method& resolved, std::span<const Value> arguments);
  Value call_unknown(const Method& resolved, std::span<const Value> arguments);
  Value invoke(const Method& method, std::span<const Value> arguments);
  std::optional<Value> call_intrinsic(const classfile::MemberRef& method, std::span<const Value> arguments);
  const ir::Body& body_to_inline(const Method& method, std::span<const Value> arguments);
  std::string name_of(const Method& method) const;

  // lambdas.cpp
  struct LambdaSite {
    ClassId from;
    std::string_view name;
    std::string_view erased;        // The interface method's descriptor,
    std::string_view instantiated;  // and the same with its type arguments.
    classfile::MethodHandleRef target;
  };
  Value make_lambda(uint16_t index, std::span<const Value> captures);
  Value call_lambda(const Referent& lambda, const Method& resolved, std::span<const Value> arguments);
  Value adapt(ClassId from, const Value& value, std::string_view type, std::string_view wanted);
  Value box(const Value& primitive, classfile::Type type);

  World& world_;
  const Method root_method_;
  const ir::Body& root_body_;
  const ir::LoopId root_loop_;
  Code code_;
  Members members_;
  Objects objects_;
  Activation* top_ = nullptr;
  std::map<ir::ValueId, uint32_t> slots_;  // Of the values that the root loop takes from the frame.
  std::map<std::tuple<ContextId, uint32_t, const void*>, ContextId> contexts_;
  std::map<ContextId, uint32_t> copies_;  // Of each call in this attempt: it has one for each class of receiver.
  std::map<const classfile::MethodInfo*, std::unique_ptr<ir::Body>> bodies_;
  std::map<SiteId, LambdaSite> lambdas_;
  std::vector<std::string> unknown_calls_;
};

}  // namespace craton::analyzer::flat
