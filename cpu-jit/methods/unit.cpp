#include "cpu-jit/methods/unit.hpp"

#include <algorithm>

#include "cpu-jit/methods/layout.hpp"

namespace craton::jit {
namespace {

using ir::Type;

// An array's elements may be reached through a pointer that LLVM has moved outside it, which the collector would miss.
bool may_be_array(const Value& value) {
  if (value.type != Type::Ref || value.constant) return false;
  return value.bound == nullptr || value.bound->is_array() || (value.bound->super == nullptr && !value.is_exact);
}

// Describes a state, and gathers the words that its exit must store.
class ExitBuilder {
 public:
  ExitBuilder(Unit& unit, vm::Exit& exit) : unit_(unit), exit_(exit) {}

  void add_frames(const State& state) {
    if (state.caller != nullptr) add_frames(*state.caller);
    vm::FrameImage image{state.method, state.ip, {}, source_of(state.locked), source_of(state.awaited_loops)};
    for (const Ref slot : state.slots) image.slots.push_back(source_of(slot));
    exit_.frames.push_back(std::move(image));
  }

  std::vector<std::string> words;

 private:
  using Kind = vm::ValueSource::Kind;

  vm::ValueSource source_of(Ref value) {
    if (value == nullptr) return {};
    if (value->constant) return {Kind::Constant, static_cast<uint64_t>(*value->constant)};
    const auto [known, is_new] = sources_.try_emplace(value->text);
    if (is_new) known->second = value->object != nullptr ? describe(*value->object) : buffered(unit_.to_word(value));
    return known->second;
  }

  vm::ValueSource buffered(std::string word) {
    words.push_back(std::move(word));
    return {Kind::Buffer, words.size() - 1};
  }

  vm::ValueSource describe(const VirtualObject& object) {
    const vm::ValueSource home = buffered("0");
    vm::ObjectImage& image = exit_.objects.emplace_back(vm::ObjectImage{object.klass, home.payload, {}});
    for (const auto& [field, local] : object.fields) {
      const Type type = ir::type_of(field->type);
      image.fields.emplace_back(
          field, buffered(unit_.to_word(unit_.make(type, unit_.load(type_name(type), local, {})))).payload);
    }
    return home;
  }

  Unit& unit_;
  vm::Exit& exit_;
  std::map<std::string, vm::ValueSource> sources_;
};

// What is true of both.
void weaken(Value& value, const Value& other) {
  if (other.constant == 0) {
    value.is_non_null = false;
    return;
  }
  if (value.bound != other.bound) value.bound = nullptr;
  value.is_exact = value.is_exact && other.is_exact && value.bound != nullptr;
  value.is_non_null = value.is_non_null && other.is_non_null;
}

}  // namespace

Unit::Unit(Strategy& strategy) : strategy(strategy) { out.begin_block("start"); }

Ref Unit::constant(Type type, ir::Bits bits) {
  Value value{type, literal(type, bits), bits};
  if (type == Type::Ref && bits != 0) {
    value.bound = &metadata->constants.emplace_back(value.constant_object())->klass();
    value.is_exact = value.is_non_null = true;
  }
  return make(std::move(value));
}

Ref Unit::typed(std::string text, const vm::Class& from, std::string_view descriptor) {
  Value value{ir::type_of(classfile::type_of(descriptor)), std::move(text)};
  value.bound = bound_for(from, descriptor);
  value.is_exact = value.bound != nullptr && has_no_subtypes(*value.bound);
  return make(std::move(value));
}

Ref Unit::compute(const ir::Operation& operation, std::span<const Ref> operands) {
  if (operation.op == ir::Op::Compare && operation.operand == Type::Ref) {
    const Value& x = *operands[0];
    const Value& y = *operands[1];
    const bool must_differ = (x.is_non_null && y.constant == 0) || (y.is_non_null && x.constant == 0);
    if (must_differ || x.object != nullptr || y.object != nullptr || (x.constant && y.constant)) {
      return constant(Type::Bool, (x.text == y.text) == (operation.immediate == static_cast<int>(ir::Condition::Eq)));
    }
  }
  if (operation.op == ir::Op::Select && operands[0]->constant) return operands[*operands[0]->constant != 0 ? 1 : 2];
  std::vector<ir::Bits> constants;
  std::vector<std::string> texts;
  for (const Ref operand : operands) {
    if (operand->constant) constants.push_back(*operand->constant);
    texts.push_back(use(operand));
  }
  if (constants.size() == operands.size()) return constant(operation.result, ir::evaluate(operation, constants));
  return make(operation.result, write_arithmetic(out, operation, texts));
}

const std::string& Unit::use(Ref value) {
  if (value->object != nullptr) {
    strategy.escaping.insert(value->object->origin);
    found_escape = true;
  }
  return value->text;
}

std::string Unit::to_word(Ref value) {
  switch (value->type) {
    case Type::Int: return out.value("zext i32 {} to i64", value->text);
    case Type::Float: return out.value("zext i32 {} to i64", out.value("bitcast float {} to i32", value->text));
    case Type::Double: return out.value("bitcast double {} to i64", value->text);
    case Type::Ref: return out.value("ptrtoint ptr {} to i64", use(value));
    default: return value->text;
  }
}

std::string Unit::from_word(Type type, const std::string& word) {
  switch (type) {
    case Type::Int: return out.value("trunc i64 {} to i32", word);
    case Type::Float: return out.value("bitcast i32 {} to float", from_word(Type::Int, word));
    case Type::Double: return out.value("bitcast i64 {} to double", word);
    case Type::Ref: return out.value("inttoptr i64 {} to ptr", word);
    default: return word;
  }
}

// An earlier object from the same site could be alive only through a phi, which would have been an escape.
Ref Unit::new_virtual(vm::Class& klass, std::string origin) {
  VirtualObject& object = objects_.emplace_back(VirtualObject{&klass, std::move(origin), {}});
  for (const vm::Class* holder = &klass; holder != nullptr; holder = holder->super) {
    for (const vm::Field& field : holder->fields) {
      if (field.is_static()) continue;
      const Type type = ir::type_of(field.type);
      object.fields.emplace_back(&field, allocate_local(type_name(type)));
      store(type_name(type), literal(type, 0), object.fields.back().second, {});
    }
  }
  return make({.type = Type::Ref,
               .text = out.new_name(),
               .bound = &klass,
               .is_exact = true,
               .is_non_null = true,
               .object = &object});
}

std::string Unit::allocate_local(std::string_view type) {
  std::string name = out.new_name();
  locals_ += fmt::format("  {} = alloca {}, align 8\n", name, type);
  return name;
}

void Unit::fill_buffer(std::span<const std::string> words) {
  buffer_size_ = std::max(buffer_size_, words.size());
  for (size_t i = 0; i < words.size(); ++i) {
    if (!words[i].empty()) store("i64", words[i], offset("%buffer", static_cast<int64_t>(i * 8)), "buffer");
  }
}

const State* Unit::setting_flag(const State& state, std::atomic<bool>& flag) {
  State copy = state;
  copy.sets = &flag;
  copy.plain = &state;
  copy.exit_label.clear();
  return make_state(std::move(copy));
}

void Unit::set_flag(std::atomic<bool>& flag) { store("i8", "1", address_of(&flag), "flag", "unordered"); }

const std::string& Unit::exit_through(const State& state) {
  if (state.exit_label.empty()) {
    if (state.plain != nullptr) exit_through(*state.plain);
    state.exit_label = out.new_label();
    exits_.push_back(&state);
  }
  return state.exit_label;
}

void Unit::guard(const std::string& condition) {
  const std::string next = out.new_label();
  branch(condition, next, exit_through(*flow.state), kAlmostAlways);
  out.begin_block(next);
}

void Unit::require_non_null(Ref object) {
  if (object->is_non_null || std::ranges::count(flow.non_null, object) > 0) return;
  guard(out.value("icmp ne ptr {}, null", object->text));
  flow.non_null.push_back(object);
}

void Unit::deoptimize() {
  out.line("br label %{}", exit_through(*flow.state));
  is_reachable = false;
}

void Unit::poll() {
  guard(out.value("icmp ne i64 {}, -1",
                  out.value("load volatile i64, ptr {}", offset("%thread", layout::kCompiledLimit))));
}

void Unit::keep_alive(const State* state) {
  std::set<std::string> kept;
  for (; state != nullptr; state = state->caller) {
    for (const Ref slot : state->slots) {
      if (slot != nullptr && slot->object == nullptr && may_be_array(*slot)) kept.insert(slot->text);
      if (slot == nullptr || slot->object == nullptr) continue;
      for (const auto& [field, local] : slot->object->fields) {
        if (field->descriptor.starts_with('[')) kept.insert(load("ptr", local, {}));
      }
    }
  }
  for (const std::string& text : kept)
    out.line(R"(call void asm sideeffect "", "r"(ptr {}) nounwind memory(inaccessiblemem: readwrite))", text);
}

void Unit::branch(const std::string& condition, const std::string& if_true, const std::string& if_false, double skew) {
  constexpr double kScale = 16;
  out.line(R"(br i1 {}, label %{}, label %{}, !prof !{{!"branch_weights", i32 {:.0f}, i32 {:.0f}}})", condition,
           if_true, if_false, kScale * std::max(skew, 1.0), kScale / std::min(skew, 1.0));
}

std::string Unit::fork(const std::string& condition, double skew) {
  const std::string next = out.new_label();
  std::string other = out.new_label();
  branch(condition, next, other, skew);
  out.begin_block(next);
  return other;
}

void Unit::resume(const std::string& label, Flow then) {
  out.begin_block(label);
  flow = std::move(then);
  is_reachable = true;
}

Arrival Unit::jump(const std::string& label, std::vector<Ref> values) {
  out.line("br label %{}", label);
  is_reachable = false;
  return {out.block(), flow, std::move(values)};
}

void Unit::merge_flows(const std::string& label, std::span<const Arrival> arrivals) {
  resume(label, arrivals[0].flow);
  for (const Arrival& other : arrivals.subspan(1)) {
    if (other.flow.state != flow.state) flow.state = nullptr;
    std::erase_if(flow.non_null, [&](Ref value) { return std::ranges::count(other.flow.non_null, value) == 0; });
  }
}

std::string Unit::phi(std::span<const Arrival> arrivals, size_t index) {
  std::string text = "phi " + type_name(arrivals[0].values[index]->type);
  for (const Arrival& arrival : arrivals) {
    text +=
        fmt::format("{} [{}, %{}]", &arrival == arrivals.data() ? "" : ",", use(arrival.values[index]), arrival.from);
  }
  return text;
}

std::vector<Ref> Unit::merge(const std::string& label, std::span<const Arrival> arrivals) {
  is_reachable = false;
  if (arrivals.empty()) return {};
  merge_flows(label, arrivals);
  std::vector<Ref> merged = arrivals[0].values;
  for (size_t i = 0; i < merged.size(); ++i) {
    if (std::ranges::all_of(arrivals, [&](const Arrival& other) { return other.values[i] == merged[i]; })) continue;
    const auto richest =
        std::ranges::find_if(arrivals, [&](const Arrival& other) { return other.values[i]->constant != 0; });
    const Value& model = *(richest != arrivals.end() ? richest->values[i] : merged[i]);
    Value value{model.type, out.value("{}", phi(arrivals, i)), {}, model.bound, model.is_exact, model.is_non_null};
    for (const Arrival& other : arrivals) weaken(value, *other.values[i]);
    merged[i] = make(std::move(value));
  }
  return merged;
}

std::string& Unit::leave_gap() {
  pieces_.push_back(out.take());
  return pieces_.emplace_back();
}

std::string Unit::offset(const std::string& base, int64_t bytes) {
  return bytes == 0 ? base : out.value("getelementptr inbounds i8, ptr {}, i64 {}", base, bytes);
}

std::string Unit::access_tags(const std::string& kind, std::string_view type, std::string_view ordering) {
  int size = 8;
  if (type == "i32" || type == "float") size = 4;
  if (type == "i16" || type == "i8") size = type == "i8" ? 1 : 2;
  std::string tags = fmt::format(" {}, align {}", ordering, kind.empty() && ordering.empty() ? 1 : size);
  if (!kind.empty()) tags += fmt::format(", !tbaa !{}", 2 * kinds_.try_emplace(kind, kinds_.size() + 1).first->second);
  return tags;
}

std::string Unit::load(std::string_view type, const std::string& address, const std::string& kind,
                       std::string_view ordering) {
  return out.value("load {}{}, ptr {}{}", ordering.empty() ? "" : "atomic ", type, address,
                   access_tags(kind, type, ordering));
}

void Unit::store(std::string_view type, const std::string& value, const std::string& address, const std::string& kind,
                 std::string_view ordering) {
  out.line("store {}{} {}, ptr {}{}", ordering.empty() ? "" : "atomic ", type, value, address,
           access_tags(kind, type, ordering));
}

std::string Unit::class_word(Ref object) {
  if (const vm::Class* known = object->exact_class()) return std::to_string(reinterpret_cast<uintptr_t>(known));
  return load("i32", use(object), "class");
}

std::string Unit::class_of(Ref object) {
  return from_word(Type::Ref, out.value("zext i32 {} to i64", class_word(object)));
}

Ref Unit::length_of(Ref array) {
  if (const auto* known = static_cast<const vm::Array*>(array->constant_object()))
    return constant(Type::Int, known->length);
  const std::string address = offset(use(array), sizeof(vm::Object));
  return make(Type::Int, out.value("load i32, ptr {}{}, !range !{{i32 0, i32 2147483646}}", address,
                                   access_tags("length", "i32", {})));
}

void Unit::write_exit(const State& state) {
  vm::Exit& exit = metadata->exits.emplace_back(vm::Exit{state.kind, strategy.point, {}, {}, state.is_planned});
  ExitBuilder builder(*this, exit);
  builder.add_frames(state);
  fill_buffer(builder.words);
  exit.words = builder.words.size();
  out.line("br label %leave");
}

std::string Unit::finish_body() {
  std::string exits;
  for (const State* state : exits_) {
    out.begin_block(state->exit_label);
    if (state->plain != nullptr) {
      set_flag(*state->sets);
      jump(state->plain->exit_label, {});
      continue;
    }
    write_exit(*state);
    exits += fmt::format("{} [{}, %{}]", exits.empty() ? "" : ",", address_of(&metadata->exits.back()), out.block());
  }
  if (!exits.empty()) {
    out.begin_block("leave");
    out.line("ret %outcome {}",
             out.value("call %outcome {}(ptr %thread, ptr %caller, ptr {}, ptr %buffer) nounwind cold",
                       address_of(&vm::compiled::deoptimize), out.value("phi ptr{}", exits)));
  }
  std::string text = fmt::format("  %record = alloca [2 x ptr]\n  %buffer = alloca [{} x i64]\n{}  br label %start\n",
                                 buffer_size_, locals_);
  for (const std::string& piece : pieces_) text += piece;
  return text + out.take();
}

std::string Unit::finish_metadata() const {
  std::string text = "!0 = !{!\"java\"}\n";
  for (size_t kind = 1; kind <= kinds_.size(); ++kind) {
    text += fmt::format("!{0} = !{{!{1}, !{1}, i64 0}}\n!{1} = !{{!\"{0}\", !0, i64 0}}\n", 2 * kind, 2 * kind + 1);
  }
  return text;
}

}  // namespace craton::jit
