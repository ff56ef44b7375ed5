#include "cpu-jit/methods/back/lowering.hpp"

#include <algorithm>

#include "cpu-jit/methods/front/code.hpp"
#include "cpu-jit/methods/front/layout.hpp"
#include "ir/core/evaluator.hpp"

namespace craton::jit {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

std::string label_of(ir::BlockId block) { return fmt::format("block{}", block); }

// Whether the block does so at once, or after a jump that only splits an edge.
bool deoptimizes(const ir::Function& fn, ir::BlockId block) {
  if (fn.terminator(block).op == Op::Jump) block = fn.blocks[block].successors[0];
  return fn.terminator(block).op == Op::Deoptimize;
}

}  // namespace

Lowering::Lowering(Unit& unit)
    : unit_(unit),
      fn_(unit.fn),
      dominators_(fn_),
      loops_(fn_, dominators_),
      names_(fn_.insts.size()),
      lanes_(fn_.insts.size()),
      outcomes_(fn_.insts.size()),
      last_labels_(fn_.blocks.size()) {}

// A block's phis are written last, when it is known where each way into it ends.
std::string Lowering::write_body() {
  std::vector<Text> bodies(fn_.blocks.size());
  for (const ir::BlockId block : dominators_.order()) {
    out_.begin_block(label_of(block));
    out_.take();
    for (const ValueId value : fn_.blocks[block].insts) {
      inst_ = &fn_[value];
      if (inst_->effect() == ir::Effect::Ends) {
        last_labels_[block] = out_.block();
        lower_terminator(*inst_);
      } else {
        names_[value] = lower(*inst_);
      }
    }
    bodies[block] = out_.take();
  }
  write_exits();

  Text text = fmt::format("  %record = alloca [2 x ptr]\n  %buffer = alloca [{} x i64]\n", buffer_size_);
  // A frame keeps its class loaded, and the collector sees only the C++ stack of compiled code.
  if (const vm::Object* loader = unit_.code->point.method->holder->mortal_loader) {
    text += fmt::format("  %loader = alloca ptr\n  store volatile ptr {}, ptr %loader\n", address_of(loader));
  }
  text += fmt::format("  br label %{}\n", label_of(ir::kEntry));
  for (const ir::BlockId block : dominators_.order()) {
    text += label_of(block) + ":\n";
    for (const ValueId phi : fn_.phis(block)) text += write_phi(phi);
    text += bodies[block];
  }
  return text + out_.take() + "}\n" + define_alias_tags(kinds_.size());
}

std::string Lowering::write_phi(ValueId phi) const {
  const ir::Inst& inst = fn_[phi];
  Text text = fmt::format("  {} = phi {}", names_[phi], type_of(phi));
  for (size_t i = 0; i < inst.operands.size(); ++i) {
    text += fmt::format("{} [{}, %{}]", i == 0 ? "" : ",", names_[inst.operands[i]],
                        last_labels_[fn_.blocks[inst.block].predecessors[i]]);
  }
  return text + '\n';
}

std::string Lowering::lower(const ir::Inst& inst) {
  if ((inst.op == Op::Min || inst.op == Op::Max) && ir::is_floating(inst.type) && !may_be_vectorized(inst.block))
    return lower_extremum(inst);
  if (inst.type == Type::Vector || ir::is_on_vectors(inst.op)) return lower_vector_op(inst);
  if (ir::is_arithmetic(inst.op)) {
    std::vector<Text> operands;
    operands.reserve(inst.operands.size());
    for (const ValueId operand : inst.operands) operands.push_back(names_[operand]);
    return write_arithmetic(out_, ir::operation_of(fn_, inst), operands);
  }
  const auto limit = [&] { return out_.value("load volatile i64, ptr {}", offset("%thread", layout::kCompiledLimit)); };
  switch (inst.op) {
    case Op::Const: return literal(inst.type, inst.immediate);
    case Op::Param: return lower_parameter(inst);
    case Op::Phi: return out_.new_name();
    case Op::Thread: return "%thread";
    case Op::FrameState:
    case Op::FlaggedState: break;
    case Op::CheckNull:
      if (!is_non_null(inst.operands[0])) guard(out_.value("icmp ne ptr {}, null", in(0)));
      null_checks_.emplace(inst.operands[0], inst.block);
      break;
    case Op::CheckBounds: guard(out_.value("icmp ult i32 {}, {}", in(0), in(1))); break;
    case Op::Require:
    case Op::CheckZero: guard(out_.value("icmp ne {}, 0", typed(inst.operands[0]))); break;
    case Op::Guard: guard(in(0), inst.immediate != 0); break;
    case Op::Cast:
      if (fn_.constant(inst.operands[1]) != 1) guard(in(1));
      return in(0);
    case Op::Poll: guard(out_.value("icmp ne i64 {}, -1", limit())); break;
    case Op::CheckStack: {
      const Text least = limit();
      guard(out_.value("icmp uge i64 {}, {}", out_.value("ptrtoint ptr %record to i64"), least));
      break;
    }
    case Op::KeepAlive:
      for (const ValueId object : inst.operands) {
        out_.line(R"(call void asm sideeffect "", "r"({}) nounwind memory(inaccessiblemem: readwrite))", typed(object));
      }
      break;
    case Op::Call: return lower_call(inst);
    case Op::Threw:
      return out_.value("icmp ne i64 {}, 0", out_.value("extractvalue %outcome {}, 1", outcomes_[inst.operands[0]]));
    case Op::CallPure: return call_native(inst, "willreturn memory(none)");
    case Op::CallNative: return call_native(inst, "");
    case Op::Offer: return lower_offer(inst);
    case Op::Offered: return from_word(inst.type, load("i64", offset("%buffer", inst.immediate * 8), "buffer"));
    default: return lower_heap_access(inst);
  }
  return {};
}

// Whether it is in an innermost loop that has no checks left.
bool Lowering::may_be_vectorized(ir::BlockId block) const {
  const ir::LoopId loop = loops_.innermost(block);
  const auto leaves = [&](ValueId value) { return ir::needs_state(fn_[value].op) || fn_[value].op == Op::Call; };
  return loop != ir::kNoLoop && loops_[loop].children.empty() &&
         std::ranges::none_of(loops_[loop].blocks,
                              [&](ir::BlockId each) { return std::ranges::any_of(fn_.blocks[each].insts, leaves); });
}

// LLVM's scalar code for its intrinsics takes a sign into a byte register. Any other use of that register then waits
// for this one, which can chain a loop's iterations end to end.
std::string Lowering::lower_extremum(const ir::Inst& inst) {
  const bool is_max = inst.op == Op::Max;
  const Text type = type_name(inst.type);
  const auto choose = [&](std::string_view test, const Text& other, const Text& if_true, const Text& if_false) {
    return out_.value("select i1 {0}, {1} {2}, {1} {3}", out_.value("fcmp {} {} {}, {}", test, type, in(0), other),
                      type, if_true, if_false);
  };
  const Text first = to_word(inst.operands[0]);
  const Text second = to_word(inst.operands[1]);
  // Equal values differ at most in the sign of zero.
  const Text if_equal = from_word(inst.type, out_.value("{} i64 {}, {}", is_max ? "and" : "or", first, second));
  const Text if_unequal = choose(is_max ? "ogt" : "olt", in(1), in(0), in(1));
  return choose("uno", in(0), in(0), choose("oeq", in(1), if_equal, if_unequal));
}

// Floating-point arguments travel as words.
std::string Lowering::lower_parameter(const ir::Inst& inst) {
  if (unit_.starts_at_loop()) return load(type_name(inst.type), offset("%slots", inst.immediate * 8), {});
  const Text name = fmt::format("%a{}", inst.immediate);
  return ir::is_floating(inst.type) ? from_word(inst.type, name) : name;
}

void Lowering::lower_terminator(const ir::Inst& inst) {
  const std::vector<ir::BlockId>& ways = fn_.blocks[inst.block].successors;
  switch (inst.op) {
    case Op::Jump: return out_.line("br label %{}", label_of(ways[0]));
    case Op::Branch: return branch(in(0), label_of(ways[0]), label_of(ways[1]), ir::as_double(inst.immediate));
    case Op::Deoptimize: return out_.line("br label %{}", exit_through(inst.state));
    case Op::Unwind: return out_.line("ret %outcome {{i64 0, i64 {}}}", static_cast<int>(vm::Outcome::Status::Threw));
    case Op::Switch: {
      // Without weights LLVM would take the pruned cases as likely, and a loop around them as short.
      Text table;
      Text weights;
      for (size_t i = 0; i < ways.size(); ++i) {
        if (i > 0) table += fmt::format(" i32 {}, label %{}", in(i), label_of(ways[i]));
        weights += fmt::format(", i32 {:.0f}", deoptimizes(fn_, ways[i]) ? 1 : kAlmostAlways);
      }
      return out_.line(R"(switch i32 {}, label %{} [{} ], !prof !{{!"branch_weights"{}}})", in(0), label_of(ways[0]),
                       table, weights);
    }
    default: {
      const Text word = inst.operands.empty() ? "0" : to_word(inst.operands[0]);
      out_.line("ret %outcome {}", out_.value("insertvalue %outcome zeroinitializer, i64 {}, 0", word));
    }
  }
}

std::string Lowering::lower_call(const ir::Inst& inst) {
  Text passed;
  for (const ValueId argument : std::span(inst.operands).subspan(1)) {
    passed += ", " + as_argument(argument);
    if (ir::is_wide(fn_[argument].type)) passed += ", i64 undef";
  }
  fill_record();
  const Text code = load("ptr", offset(in(0), layout::kCompiled), "code", "unordered");
  const Text& outcome = outcomes_[&inst - fn_.insts.data()] = out_.value(
      "call %outcome {}(ptr nest {}, ptr %thread, ptr %record{}) nounwind {}", code, in(0), passed, kSavesNothing);
  return inst.type != Type::Void ? from_word(inst.type, out_.value("extractvalue %outcome {}, 0", outcome)) : Text();
}

std::string Lowering::call_native(const ir::Inst& inst, std::string_view attributes) {
  Text arguments;
  for (const ValueId argument : inst.operands) arguments += (arguments.empty() ? "" : ", ") + typed(argument);
  const Text call = fmt::format("call {}{} {}({}) nounwind {}", inst.type == Type::Bool ? "zeroext " : "",
                                type_name(inst.type), address_of(fn_.symbol_of(inst).address), arguments, attributes);
  if (inst.type != Type::Void) return out_.value("{}", call);
  out_.line("{}", call);
  return {};
}

std::string Lowering::lower_offer(const ir::Inst& inst) {
  fill_buffer(inst.operands);
  fill_record();
  return out_.value("call i32 {}(ptr %thread, ptr %record, ptr {}, ptr %buffer) nounwind",
                    address_of(&vm::compiled::enter_loop), address_of(fn_.symbol_of(inst).address));
}

std::string Lowering::to_word(ValueId value) {
  const Text& name = names_[value];
  switch (fn_[value].type) {
    case Type::Int: return out_.value("zext i32 {} to i64", name);
    case Type::Float: return out_.value("zext i32 {} to i64", out_.value("bitcast float {} to i32", name));
    case Type::Double: return out_.value("bitcast double {} to i64", name);
    case Type::Ref: return out_.value("ptrtoint ptr {} to i64", name);
    default: return name;
  }
}

std::string Lowering::as_argument(ValueId value) {
  return ir::is_floating(fn_[value].type) ? "i64 " + to_word(value) : typed(value);
}

std::string Lowering::from_word(Type type, const Text& word) {
  switch (type) {
    case Type::Int: return out_.value("trunc i64 {} to i32", word);
    case Type::Float: return out_.value("bitcast i32 {} to float", from_word(Type::Int, word));
    case Type::Double: return out_.value("bitcast i64 {} to double", word);
    case Type::Ref: return out_.value("inttoptr i64 {} to ptr", word);
    default: return word;
  }
}

void Lowering::fill_buffer(std::span<const ValueId> values) {
  buffer_size_ = std::max(buffer_size_, values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (values[i] == ir::kNoValue) continue;
    const Text word = to_word(values[i]);
    store("i64", word, offset("%buffer", static_cast<int64_t>(i * 8)), "buffer");
  }
}

// Describes the current instruction, for a thread that stops or walks its stack in there. `is_certain` says whether
// all that goes through its block comes here.
void Lowering::fill_record(bool is_certain) {
  store("ptr", address_of(unit_.site_at(inst_->position)), "%record", "record");
  const auto is_above = [&](ir::BlockId block) { return dominators_.dominates(block, inst_->block); };
  if (std::ranges::any_of(linking_blocks_, is_above)) return;
  if (is_certain) linking_blocks_.push_back(inst_->block);
  store("ptr", "%caller", offset("%record", sizeof(void*)), "record");
}

void Lowering::branch(const Text& condition, const Text& if_true, const Text& if_false, double skew) {
  constexpr double kScale = 16;
  if (skew == 0) return out_.line("br i1 {}, label %{}, label %{}", condition, if_true, if_false);
  out_.line(R"(br i1 {}, label %{}, label %{}, !prof !{{!"branch_weights", i32 {:.0f}, i32 {:.0f}}})", condition,
            if_true, if_false, kScale * std::max(skew, 1.0), kScale / std::min(skew, 1.0));
}

void Lowering::guard(const Text& condition, bool holds) {
  const Text next = out_.new_label();
  const Text& exit = exit_through(inst_->state);
  branch(condition, holds ? next : exit, holds ? exit : next, holds ? kAlmostAlways : 1 / kAlmostAlways);
  out_.begin_block(next);
}

const std::string& Lowering::exit_through(ValueId state) {
  if (names_[state].empty()) {
    if (fn_[state].op == Op::FlaggedState) exit_through(fn_[state].operands[0]);
    names_[state] = out_.new_label();
    exits_.push_back(state);
  }
  return names_[state];
}

// An exit's words are the arguments of one call, which costs LLVM far less than a store of each would.
void Lowering::write_exits() {
  for (const ValueId value : exits_) {
    const ir::Inst& state = fn_[value];
    out_.begin_block(names_[value]);
    if (state.op == Op::FlaggedState) {
      store("i8", "1", address_of(fn_.symbol_of(state).address), "flag", "unordered");
      out_.line("br label %{}", names_[state.operands[0]]);
      continue;
    }
    Text words;
    size_t count = 0;
    std::map<ValueId, size_t> words_of_vectors;
    const uint32_t exit = unit_.encode_exit(value, [&](ValueId word) {
      words += ", " + (fn_[word].type == Type::Vector ? "i64 " + word_of_vector(word, words_of_vectors[word]++)
                                                      : as_argument(word));
      return count++;
    });
    out_.line(
        "ret %outcome {}",
        out_.value("call %outcome {}(ptr %thread, ptr %caller, ptr {}, i32 {}, i32 {}, ptr poison{}) nounwind cold {}",
                   address_of(&vm::compiled::craton_deoptimize_with_arguments), address_of(unit_.code), exit, count,
                   words, kSavesNothing));
  }
}

}  // namespace craton::jit
