#include "tests/verifier/random_code.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <string_view>
#include <utility>

namespace craton::vm {
namespace {

// A type is the first letter of its instructions. Each has two locals, and the loops' counters follow them.
constexpr std::string_view kTypes = "ilfd";
constexpr int kFirstCounter = 16;
constexpr int kDeepestNesting = 3;

int slots_of(char type) { return type == 'l' || type == 'd' ? 2 : 1; }

class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string run() {
    emit("class T version 49, field hash J static");
    emit("method mix (J)V static, getstatic field:T.hash:J, ldc2_w long:31, lmul, lload_0, ladd");
    emit("putstatic field:T.hash:J, return");
    emit("method <clinit> ()V static stack 400 locals 20");
    for (const char type : kTypes) {
      for (const int which : {0, 1}) emit(fmt::format("{}, {}store {}", constant(type), type, local(type, which)));
    }
    sequence(40, 0);
    for (const char type : kTypes) {
      for (const int which : {0, 1}) push(type, fmt::format("{}load {}", type, local(type, which)));
    }
    while (!stack_.empty()) consume();
    emit(
        "getstatic field:T.hash:J, dup2, bipush 32, lushr, lxor, l2i, invokestatic method:LoadCases.report:(I)V, "
        "return");
    return text_;
  }

 private:
  size_t below(size_t bound) { return random_() % bound; }
  std::string_view one_of(std::initializer_list<std::string_view> options) {
    return options.begin()[below(options.size())];
  }
  std::string label() { return fmt::format("label{}", labels_++); }
  static size_t local(char type, size_t which) { return 4 * kTypes.find(type) + 2 * which; }

  void emit(const std::string& statements) { text_ += statements + "\n"; }
  void push(char type, const std::string& statements) {
    emit(statements);
    stack_ += type;
  }
  char pop() {
    const char type = stack_.back();
    stack_.pop_back();
    return type;
  }

  std::string constant(char type) {
    const int value = static_cast<int>(below(11)) - 3;
    if (type == 'i') return fmt::format("bipush {}", value);
    return fmt::format("{}:{}", type == 'l' ? "ldc2_w long" : type == 'f' ? "ldc_w float" : "ldc2_w double", value);
  }

  void produce(char type) {
    push(type, below(3) == 0 ? constant(type) : fmt::format("{}load {}", type, local(type, below(2))));
  }

  void convert(char type) {
    if (const char from = std::exchange(stack_.back(), type); from != type) emit(fmt::format("{}2{}", from, type));
  }

  void consume() {
    convert('l');
    pop();
    emit("invokestatic method:T.mix:(J)V");
  }

  void restore(const std::string& wanted) {
    while (!wanted.starts_with(stack_)) consume();
    while (stack_ != wanted) produce(wanted[stack_.size()]);
  }

  // Makes the top two values of one type, pops them, and returns it.
  char pop_pair() {
    if (stack_.size() >= 2 && below(2) == 0) {
      convert(stack_[stack_.size() - 2]);
    } else {
      produce(stack_.back());
    }
    pop();
    return pop();
  }

  // How many values make up exactly `slots` slots under the top `skipped` values; npos if none do.
  size_t values_in(int slots, size_t skipped) const {
    size_t count = 0;
    for (; slots > 0 && skipped + count < stack_.size(); ++count) slots -= slots_of(stack_.rbegin()[skipped + count]);
    return slots == 0 ? count : std::string::npos;
  }

  void shuffle() {
    const int slots = 1 + static_cast<int>(below(2));
    const int under = static_cast<int>(below(3));
    const size_t copied = values_in(slots, 0);
    const size_t passed = copied == std::string::npos ? copied : values_in(under, copied);
    if (passed == std::string::npos) return;
    if (slots == 1 && under == 1 && below(2) == 0) {
      std::iter_swap(stack_.rbegin(), stack_.rbegin() + 1);
      return emit("swap");
    }
    stack_.insert(stack_.size() - copied - passed, stack_.substr(stack_.size() - copied));
    emit(fmt::format("dup{}{}", slots == 2 ? "2" : "", under == 0 ? "" : fmt::format("_x{}", under)));
  }

  void branch_to(const std::string& target) {
    const char type = pop_pair();
    if (type != 'i') emit(type == 'l' ? "lcmp" : fmt::format("{}cmp{}", type, one_of({"l", "g"})));
    emit(fmt::format("if{}{} @{}", type == 'i' ? "_icmp" : "", one_of({"eq", "ne", "lt", "ge", "gt", "le"}), target));
  }

  // Leaves the stack with the types that it had.
  void block(int depth) {
    const std::string before = stack_;
    sequence(6, depth + 1);
    restore(before);
  }

  void control(int depth) {
    const std::string start = label();
    const std::string end = label();
    switch (below(3)) {
      case 0:
        branch_to(end);
        block(depth);
        break;
      case 1:
        emit(fmt::format("iconst_3, istore {}, {}:", kFirstCounter + depth, start));
        block(depth);
        emit(fmt::format("iinc {0} -1, iload {0}, ifgt @{1}", kFirstCounter + depth, start));
        break;
      default: {
        const std::string handler = label();
        const std::string before = stack_;
        emit(start + ":");
        block(depth);
        emit(fmt::format("iload 0, iload 2, iconst_1, iand, idiv, istore 0, goto @{0}, {1}: pop, catch @{2} @{1} @{1}",
                         end, handler, start));
        stack_.clear();
        restore(before);
      }
    }
    emit(end + ":");
  }

  void step(int depth) {
    const char type = kTypes[below(kTypes.size())];
    if (stack_.empty()) return produce(type);
    if (stack_.size() > 12) return consume();
    switch (below(12)) {
      case 0:
      case 1:
      case 2: return produce(type);
      case 3: return convert(type);
      case 4: return emit(fmt::format("iinc {} 3", local('i', below(2))));
      case 5:
      case 6: {
        const char stored = pop();
        return emit(fmt::format("{}store {}", stored, local(stored, below(2))));
      }
      case 7: {
        const char operand = pop_pair();
        const bool integral = operand == 'i' || operand == 'l';
        return push(operand, fmt::format("{}{}", operand, one_of({"add", "sub", "mul", integral ? "xor" : "div"})));
      }
      case 8: return depth < kDeepestNesting ? control(depth) : consume();
      default: return shuffle();
    }
  }

  void sequence(int steps, int depth) {
    while (steps-- > 0) step(depth);
  }

  std::mt19937 random_;
  std::string text_;
  std::string stack_;  // A letter for each value.
  int labels_ = 0;
};

}  // namespace

std::string random_code(uint32_t seed) { return Generator(seed).run(); }

}  // namespace craton::vm
