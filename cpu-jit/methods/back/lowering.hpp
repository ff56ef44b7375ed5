#pragma once

#include "cpu-jit/core/writer.hpp"
#include "cpu-jit/methods/front/unit.hpp"

namespace craton::jit {

// The attribute of a compiled method, and of each call of one.
inline constexpr std::string_view kSavesNothing = R"("no_callee_saved_registers")";

// Prints a unit as the body of one LLVM function, where %thread and %caller are the first two parameters. Then come
// %a0, %a1 and so on, one for each slot; or, at a loop, the frame is at %slots.
class Lowering {
 public:
  explicit Lowering(Unit& unit);

  // All that follows the function's opening brace, with the metadata that it refers to.
  std::string write_body();
  size_t lines() const { return out_.lines(); }

 private:
  using Text = std::string;

  // lowering.cpp
  Text lower(const ir::Inst& inst);
  void lower_terminator(const ir::Inst& inst);
  bool may_be_vectorized(ir::BlockId block) const;
  Text lower_extremum(const ir::Inst& inst);
  Text lower_parameter(const ir::Inst& inst);
  Text lower_call(const ir::Inst& inst);
  Text call_native(const ir::Inst& inst, std::string_view attributes);
  Text lower_offer(const ir::Inst& inst);
  Text write_phi(ir::ValueId phi) const;
  const Text& exit_through(ir::ValueId state);
  void write_exits();

  const Text& in(size_t operand) const { return names_[inst_->operands[operand]]; }
  Text typed(ir::ValueId value) const { return type_of(value) + ' ' + names_[value]; }
  template <typename T>
  T& named() const {
    return *static_cast<T*>(const_cast<void*>(fn_.symbol_of(*inst_).address));
  }
  Text to_word(ir::ValueId value);
  Text as_argument(ir::ValueId value);  // With its type, for a general register or a word of the stack.
  Text from_word(ir::Type type, const Text& word);
  void fill_buffer(std::span<const ir::ValueId> values);
  void fill_record(bool is_certain = true);

  // `skew` says how much more often it is true than false; below 1, less often; 0, who knows.
  void branch(const Text& condition, const Text& if_true, const Text& if_false, double skew);
  void guard(const Text& condition, bool holds = true);
  // The value `quick` where the condition holds, and otherwise what `slow` writes. An empty `quick` stands for none.
  template <typename Slow>
  Text either(const Text& condition, double skew, std::string_view type, const Text& quick, Slow slow) {
    const Text from = out_.block();
    const Text other = out_.new_label();
    const Text done = out_.new_label();
    branch(condition, done, other, skew);
    out_.begin_block(other);
    const Text result = slow();
    const Text end = out_.block();
    out_.line("br label %{}", done);
    out_.begin_block(done);
    return quick.empty() ? quick : out_.value("phi {} [{}, %{}], [{}, %{}]", type, quick, from, result, end);
  }

  // heap_access.cpp. Accesses of different kinds never overlap. A kind is any name; an empty one may overlap anything.
  Text lower_heap_access(const ir::Inst& inst);
  Text offset(const Text& base, int64_t bytes);
  Text load(std::string_view type, const Text& address, const Text& kind, std::string_view ordering = {});
  void store(std::string_view type, const Text& value, const Text& address, const Text& kind,
             std::string_view ordering = {});
  static Text element_kind(const ir::Inst& access);
  Text raw_address();  // From the first two operands.
  Text tag_of(const Text& kind);
  Text access_tags(const Text& kind, std::string_view type, std::string_view ordering);
  Text access(ir::Element element, const Text& address, const Text& kind, ir::Ordering ordering);
  Text update_atomically(const Text& address);
  void mark_card(const Text& address);
  bool is_non_null(ir::ValueId object) const;
  Text header_of(ir::ValueId object);
  Text class_of(const Text& object);
  Text length_of(const Text& array);
  template <typename Test>
  Text unless_null(ir::ValueId object, const Text& if_null, Test test);
  Text test_class(const Text& object, const vm::Class& klass);
  Text call_is_subtype(const Text& klass, const Text& other);
  Text test_subtype(const Text& klass, const Text& other);
  Text can_store();
  Text bytes_equal();
  Text allocate(const vm::Class& klass, const Text& size, const Text& helper_call);
  Text allocate_array(const vm::Class& array_class);
  void use_monitor(bool locks);
  Text dispatch(const vm::Method& resolved);

  // vectors.cpp
  Text type_of(ir::ValueId value) const;
  Text lower_vector_op(const ir::Inst& inst);
  Text put_in_buffer(ir::ValueId vector);
  Text take_lane(ir::ValueId vector, const Text& stored, const Text& typed_index);
  Text permute(ir::Lanes lanes);
  Text access_lanes(ir::Lanes lanes);
  Text word_of_vector(ir::ValueId vector, size_t nth);

  Unit& unit_;
  const ir::Function& fn_;
  const ir::Dominators dominators_;
  const ir::Loops loops_;
  Writer out_;
  const ir::Inst* inst_ = nullptr;
  std::vector<Text> names_;        // By value. A state's is the label of its exit, once something leaves through it.
  std::vector<ir::Lanes> lanes_;   // By value.
  std::vector<Text> outcomes_;     // By Call.
  std::vector<Text> last_labels_;  // By block.
  std::vector<ir::ValueId> exits_;
  std::multimap<ir::ValueId, ir::BlockId> null_checks_;
  std::vector<ir::BlockId> linking_blocks_;  // Those that have stored the caller in the record.
  std::map<Text, size_t> kinds_;
  size_t buffer_size_ = 1;
};

template <typename T>
std::string address_of(T* pointer) {
  return literal(ir::Type::Ref, reinterpret_cast<ir::Bits>(pointer));
}

}  // namespace craton::jit
