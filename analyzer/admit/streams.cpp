#include "analyzer/admit/streams.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "analyzer/admit/lambda_probe.hpp"
#include "classfile/bytecode.hpp"
#include "ir/build/builder.hpp"

namespace craton::analyzer {
namespace {

using classfile::ClassFile;
using classfile::Instruction;
using classfile::MemberRef;
using classfile::MethodInfo;
using classfile::Opcode;

constexpr std::string_view kPackage = "java/util/stream/";
constexpr std::string_view kArrays = "java/util/Arrays";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

std::string_view simple_name(std::string_view class_name) { return class_name.substr(class_name.rfind('/') + 1); }

bool is_stream(std::string_view class_name) {
  return class_name.starts_with(kPackage) &&
         is_one_of(class_name.substr(kPackage.size()),
                   {"Stream", "IntStream", "LongStream", "DoubleStream", "BaseStream"});
}

bool yields_stream(const MemberRef& call) {
  const std::string_view result = call.descriptor.substr(call.descriptor.find(')') + 1);
  return result.starts_with('L') && is_stream(result.substr(1, result.size() - 2));
}

template <typename Predicate>
bool has_instruction(const MethodInfo& method, const Predicate& wanted) {
  return method.code && classfile::check_instructions(method.code->bytecode) &&
         std::ranges::any_of(classfile::decode_all(method.code->bytecode), wanted);
}

// The method that an invokedynamic makes a lambda of, if it does.
std::optional<classfile::MethodHandleRef> lambda_body(const ClassFile& owner, uint16_t site) {
  for (const uint16_t argument : owner.bootstrap_methods[owner.pool.dynamic(site).bootstrap_index].arguments) {
    if (owner.pool.tag(argument) == classfile::Tag::MethodHandle) {
      return owner.pool.method_handle(argument);
    }
  }
  return std::nullopt;
}

bool has_kernel(std::string_view terminal) {
  return is_one_of(terminal, {"forEach", "reduce", "sum", "min", "max", "count", "average", "anyMatch", "allMatch",
                              "noneMatch", "toArray", "parallelSetAll"});
}

// A List or a Collection may prove to be an ArrayList, and any other method's stream to be an array's.
bool may_be_indexed(const MemberRef& call) {
  if (is_stream(call.class_name)) return is_one_of(call.name, {"range", "rangeClosed", "of"});
  if (!call.class_name.starts_with("java/")) return true;
  return is_one_of(simple_name(call.class_name), {"Arrays", "Collection", "List", "ArrayList", "Vector", "Stack",
                                                  "CopyOnWriteArrayList", "StreamSupport", "Supplier"});
}

// Follows one terminal operation back to its source.
class Tracer {
 public:
  Tracer(const Source& source, const Surroundings& surroundings, const ir::Function& fn, const ir::Inst& terminal)
      : source_(source), surroundings_(surroundings), fn_(fn), terminal_(terminal) {}

  std::optional<StreamVerdict> run() {
    const MemberRef last = member(terminal_);
    names_.emplace_back(last.name);
    // The function of toArray makes the result, on the host.
    if (last.name != "toArray") note_functions(terminal_);
    if (!has_kernel(last.name)) {
      rejected_ =
          source_.reject(Reason::Unsupported, terminal_.position.bci, fmt::format("its stream ends in {}", last.name),
                         "end it in forEach, toArray, a match or a reduction");
    }
    if (last.class_name == kArrays) {
      is_parallel_ = true;
      names_.emplace_front(simple_name(kArrays));
    } else {
      for (const ir::Inst* step = &fn_[terminal_.operands[0]]; step != nullptr;) step = before(*step);
    }
    if (is_parallel_ != true) return std::nullopt;
    for (const ir::Inst* function : functions_) {
      if (!rejected_ && surroundings_.world != nullptr) rejected_ = probe(*function);
    }
    return StreamVerdict{terminal_.position.bci, source_.where(terminal_.position.bci),
                         fmt::to_string(fmt::join(names_, ".")), rejected_};
  }

 private:
  MemberRef member(const ir::Inst& inst) const { return source_.owner.pool.member(inst.pool_index()); }

  // Notes what made a stream, and returns the stream that it was made from.
  const ir::Inst* before(const ir::Inst& step) {
    if (step.op == ir::Op::CheckCast) return &fn_[step.operands[0]];
    if (!is_invocation(step.op)) return nullptr;
    const MemberRef call = member(step);
    if (step.op == ir::Op::InvokeStatic || !is_stream(call.class_name)) {
      note_source(call);
      return nullptr;
    }
    if (is_one_of(call.name, {"parallel", "sequential"})) {
      is_parallel_ = is_parallel_.value_or(call.name == "parallel");
    } else if (call.name != "onClose") {
      names_.emplace_front(call.name);
      note_functions(step);
      if (kind_of_stage(call.name) == StreamStage::Unsupported)
        rejected_ = reject_stage(source_, terminal_.position.bci, call.name);
    }
    return &fn_[step.operands[0]];
  }

  void note_functions(const ir::Inst& call) {
    for (const ir::ValueId operand : call.operands) {
      if (fn_[operand].op == ir::Op::InvokeDynamic) functions_.push_front(&fn_[operand]);
    }
  }

  std::optional<Rejected> probe(const ir::Inst& site) const {
    const ClassFile& owner = source_.owner;
    const std::optional<classfile::MethodHandleRef> target = lambda_body(owner, site.pool_index());
    if (!target) return std::nullopt;
    const MethodInfo& holder = source_method_of(owner, source_.method);
    const Hints hints = surroundings_.world->directives().annotations_of(owner, holder).hints;
    std::optional<Rejected> rejected =
        probe_lambda(owner, *target, owner.pool.dynamic(site.pool_index()).descriptor, hints, surroundings_);
    return rejected ? std::optional(in_terms_of_stream(*std::move(rejected), source_.where(site.position)))
                    : std::nullopt;
  }

  void note_source(const MemberRef& call) {
    if (call.name == "parallelStream") is_parallel_ = is_parallel_.value_or(true);
    names_.push_front(fmt::format("{}.{}", simple_name(call.class_name), call.name));
    if (!may_be_indexed(call)) rejected_ = reject_source(source_, terminal_.position.bci, names_.front());
  }

  const Source& source_;
  const Surroundings& surroundings_;
  const ir::Function& fn_;
  const ir::Inst& terminal_;
  std::deque<std::string> names_;
  std::deque<const ir::Inst*> functions_;  // The arguments that may be lambdas.
  std::optional<bool> is_parallel_;        // The last word on it counts.
  std::optional<Rejected> rejected_;
};

}  // namespace

StreamStage kind_of_stage(std::string_view name) {
  if (name == "filter") return StreamStage::Filters;
  if (name == "unordered") return StreamStage::Keeps;
  const bool maps = is_one_of(
      name, {"map", "mapToInt", "mapToLong", "mapToDouble", "mapToObj", "boxed", "asLongStream", "asDoubleStream"});
  return maps ? StreamStage::Maps : StreamStage::Unsupported;
}

bool is_terminal_operation(const MemberRef& call) {
  if (call.class_name == kArrays) return call.name == "parallelSetAll";
  return is_stream(call.class_name) && !yields_stream(call) &&
         !is_one_of(call.name, {"builder", "close", "isParallel", "iterator", "spliterator", "equals", "hashCode",
                                "toString", "getClass"});
}

Rejected reject_stage(const Source& source, uint32_t bci, std::string_view name) {
  return source.reject(Reason::Unsupported, bci, fmt::format("its stream has the stage {}", name),
                       "keep to map, mapToX, filter and boxed, or do that step in a stream of its own");
}

Rejected reject_source(const Source& source, uint32_t bci, std::string_view name) {
  return source.reject(Reason::Unsupported, bci, fmt::format("its stream comes from {}", name),
                       "stream a range, an array, an ArrayList or a Vector");
}

Rejected in_terms_of_stream(Rejected rejected, const std::string& where) {
  if (rejected.where == kTheStream) rejected.where = where;
  return rejected;
}

std::vector<StreamVerdict> judge_streams(const ClassFile& owner, const MethodInfo& method,
                                         const Surroundings& surroundings) {
  const auto goes_parallel = [&](const Instruction& at) {
    return is_invocation(at.opcode) && owner.pool.member(at.index).name.starts_with("parallel");
  };
  if (!has_instruction(method, goes_parallel)) return {};
  const Result<ir::Function> fn = ir::build_function(owner, method);
  if (!fn) return {};
  const Source source = {owner, method};
  std::vector<StreamVerdict> verdicts;
  for (const ir::Inst& inst : fn->insts) {
    if (!is_invocation(inst.op) || inst.operands.empty() ||
        !is_terminal_operation(owner.pool.member(inst.pool_index())))
      continue;
    if (std::optional<StreamVerdict> verdict = Tracer(source, surroundings, *fn, inst).run())
      verdicts.push_back(*std::move(verdict));
  }
  std::ranges::sort(verdicts, {}, &StreamVerdict::bci);
  return verdicts;
}

std::string describe(const StreamVerdict& verdict) {
  if (verdict.rejected) return describe(Verdict(*verdict.rejected));
  return fmt::format("Eligible(stream at {}{}{})", verdict.where, verdict.pipeline.empty() ? "" : ", ",
                     verdict.pipeline);
}

const MethodInfo& source_method_of(const ClassFile& owner, const MethodInfo& method) {
  const MethodInfo* inner = &method;
  // Bodies that name each other come from no compiler, but must not hold this up.
  for (size_t steps = 0; (inner->access & classfile::kSynthetic) != 0 && steps < owner.methods.size(); ++steps) {
    const auto makes_it = [&](const Instruction& at) {
      if (at.opcode != Opcode::Invokedynamic) return false;
      const std::optional<classfile::MethodHandleRef> target = lambda_body(owner, at.index);
      if (!target) return false;
      const MemberRef body = owner.pool.member(target->member_index);
      return body.class_name == owner.name && body.name == inner->name && body.descriptor == inner->descriptor;
    };
    const auto outer = std::ranges::find_if(owner.methods, [&](const MethodInfo& each) {
      return each.name != "$deserializeLambda$" && has_instruction(each, makes_it);
    });
    if (outer == owner.methods.end()) break;
    inner = &*outer;
  }
  return *inner;
}

}  // namespace craton::analyzer
