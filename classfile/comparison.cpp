#include "classfile/comparison.hpp"

#include <algorithm>

#include "classfile/bytecode.hpp"

namespace craton::classfile {
namespace {

class Comparison {
 public:
  Comparison(const ClassFile& left, const ClassFile& right) : left_(left), right_(right) {}

  bool constants(uint16_t x, uint16_t y) {
    const ConstantPool& left = left_.pool;
    const ConstantPool& right = right_.pool;
    if (left.tag(x) != right.tag(y)) return false;
    const auto firsts = [&] { return constants(left.first(x), right.first(y)); };
    const auto seconds = [&] { return constants(left.second(x), right.second(y)); };
    switch (left.tag(x)) {
      case Tag::Unusable: return true;
      case Tag::Utf8: return left.utf8(x) == right.utf8(y);
      case Tag::Integer:
      case Tag::Float: return left.int_value(x) == right.int_value(y);
      case Tag::Long:
      case Tag::Double: return left.long_value(x) == right.long_value(y);
      case Tag::Fieldref:
      case Tag::Methodref:
      case Tag::InterfaceMethodref:
      case Tag::NameAndType: return firsts() && seconds();
      case Tag::MethodHandle: return handles(left.method_handle(x), right.method_handle(y));
      case Tag::Dynamic:
      case Tag::InvokeDynamic:
        return seconds() &&
               bootstraps(left_.bootstrap_methods[left.first(x)], right_.bootstrap_methods[right.first(y)]);
      default: return firsts();
    }
  }

  bool code(const Code& left, const Code& right) {
    const auto handlers = [&](const ExceptionHandler& x, const ExceptionHandler& y) {
      return x.start == y.start && x.end == y.end && x.handler == y.handler && constants(x.catch_type, y.catch_type);
    };
    if (left.bytecode.size() != right.bytecode.size() || left.max_locals != right.max_locals ||
        !std::ranges::equal(left.handlers, right.handlers, handlers)) {
      return false;
    }
    for (uint32_t bci = 0; bci < left.bytecode.size();) {
      if (left.bytecode[bci] != right.bytecode[bci]) return false;
      const Instruction x = decode(left.bytecode, bci);
      const Instruction y = decode(right.bytecode, bci);
      if (x.next != y.next) return false;
      const auto bytes = [&](const Code& code) { return code.bytecode.subspan(bci, x.next - bci); };
      const bool is_same = names_constant(x.opcode) ? x.value == y.value && constants(x.index, y.index)
                                                    : std::ranges::equal(bytes(left), bytes(right));
      if (!is_same) return false;
      bci = x.next;
    }
    return true;
  }

 private:
  static bool names_constant(Opcode opcode) {
    return info(opcode).operands >= Operands::Pool8 && info(opcode).operands <= Operands::PoolDimensions;
  }

  bool handles(MethodHandleRef x, MethodHandleRef y) {
    return x.kind == y.kind && constants(x.member_index, y.member_index);
  }

  // A dynamic constant may be its own argument, so past a limit they count as different.
  bool bootstraps(const BootstrapMethod& x, const BootstrapMethod& y) {
    constexpr int kMostBootstraps = 1024;
    return ++bootstraps_ <= kMostBootstraps && constants(x.method_handle, y.method_handle) &&
           std::ranges::equal(x.arguments, y.arguments, [&](uint16_t a, uint16_t b) { return constants(a, b); });
  }

  const ClassFile& left_;
  const ClassFile& right_;
  int bootstraps_ = 0;
};

}  // namespace

bool is_same_constant(const ClassFile& first, uint16_t first_index, const ClassFile& second, uint16_t second_index) {
  return Comparison(first, second).constants(first_index, second_index);
}

bool has_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                   const MethodInfo& second_method) {
  if (!first_method.code || !second_method.code) return !first_method.code && !second_method.code;
  return Comparison(first, second).code(*first_method.code, *second_method.code);
}

}  // namespace craton::classfile
