// Fields, elements, allocation, type tests and locks, in terms of the VM's layout.

#include <algorithm>
#include <stdexcept>

#include "cpu-jit/methods/back/lowering.hpp"
#include "cpu-jit/methods/front/facts.hpp"
#include "cpu-jit/methods/front/layout.hpp"
#include "vm/heap/heap.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/sync/thin_lock.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::Op;
using ir::Ordering;
using ir::Type;

constexpr std::string_view kPublication = R"(syncscope("singlethread") release)";

// A reference is always read and written whole; other plain accesses stay free for the vectoriser.
std::string_view spelling_of(Ordering ordering, Element element) {
  constexpr std::string_view kNames[] = {"", "monotonic", "acquire", "release", "acq_rel", "seq_cst", kPublication};
  return ordering == Ordering::Plain && element == Element::Reference ? "unordered"
                                                                      : kNames[static_cast<size_t>(ordering)];
}

}  // namespace

std::string Lowering::lower_heap_access(const ir::Inst& inst) {
  const ir::Symbol symbol = info(inst.op).immediate == ir::Immediate::Symbol ? fn_.symbol_of(inst) : ir::Symbol{};
  switch (inst.op) {
    case Op::Length: return length_of(header_of(inst.operands[0]));
    case Op::ClassOf: return class_of(header_of(inst.operands[0]));
    case Op::Load:
    case Op::Store: {
      const Text elements = offset(in(0), sizeof(vm::Array));
      const Text address = out_.value("getelementptr inbounds {}, ptr {}, i64 {}", element_name(inst.element()),
                                      elements, out_.value("zext nneg i32 {} to i64", in(1)));
      return access(inst.element(), address, element_kind(inst), Ordering::Plain);
    }
    case Op::LoadField:
    case Op::StoreField:
      return access(symbol.element, offset(in(0), symbol.offset), fmt::format("field{}", inst.immediate),
                    symbol.ordering);
    case Op::Read:
    case Op::ReadOrdered:
    case Op::Write: return access(symbol.element, raw_address(), {}, symbol.ordering);
    case Op::Exchange:
    case Op::FetchAdd:
    case Op::CompareExchange: return update_atomically(raw_address());
    case Op::Fence: out_.line("fence {}", spelling_of(symbol.ordering, Element::Void)); return {};
    case Op::IsInstance:
      return unless_null(inst.operands[0], in(1), [&] { return test_class(in(0), named<vm::Class>()); });
    case Op::CanStore: return can_store();
    case Op::BytesEqual: return bytes_equal();
    case Op::Dispatch: return dispatch(named<vm::Method>());
    case Op::Lock:
    case Op::Unlock: use_monitor(inst.op == Op::Lock); return {};
    case Op::Allocate: break;
    default: throw std::logic_error(fmt::format("a compiled method has no {}", info(inst.op).text));
  }
  const vm::Class& klass = named<vm::Class>();
  if (klass.is_array()) return allocate_array(klass);
  return allocate(klass, std::to_string(klass.allocation_size()),
                  fmt::format("{}(ptr %thread, ptr {})", address_of(&vm::compiled::new_object), address_of(&klass)));
}

std::string Lowering::offset(const Text& base, int64_t bytes) {
  return bytes == 0 ? base : out_.value("getelementptr inbounds i8, ptr {}, i64 {}", base, bytes);
}

std::string Lowering::element_kind(const ir::Inst& access) { return fmt::format("element{}", ir::alias_class(access)); }

// The base may be null, and a static field lies outside its base, so this is plain arithmetic.
std::string Lowering::raw_address() {
  // LLVM follows a pointer from trip to trip, but not a number that becomes one.
  if (const ir::Inst& sum = fn_[inst_->operands[1]]; sum.op == Op::Add && fn_[sum.operands[1]].op == Op::Phi) {
    const Text first = out_.value("add i64 {}, {}", to_word(inst_->operands[0]), names_[sum.operands[0]]);
    return out_.value("getelementptr i8, ptr {}, i64 {}", from_word(Type::Ref, first), names_[sum.operands[1]]);
  }
  return from_word(Type::Ref, out_.value("add i64 {}, {}", to_word(inst_->operands[0]), in(1)));
}

std::string Lowering::tag_of(const Text& kind) {
  return alias_tag(kinds_.try_emplace(kind, kinds_.size() + 1).first->second);
}

std::string Lowering::access_tags(const Text& kind, std::string_view type, std::string_view ordering) {
  int size = 8;
  if (type == "i32" || type == "float") size = 4;
  if (type == "i16" || type == "i8") size = type == "i8" ? 1 : 2;
  Text tags = fmt::format(" {}, align {}", ordering, kind.empty() && ordering.empty() ? 1 : size);
  if (!kind.empty()) tags += tag_of(kind);
  return tags;
}

std::string Lowering::load(std::string_view type, const Text& address, const Text& kind, std::string_view ordering) {
  return out_.value("load {}{}, ptr {}{}", ordering.empty() ? "" : "atomic ", type, address,
                    access_tags(kind, type, ordering));
}

void Lowering::store(std::string_view type, const Text& value, const Text& address, const Text& kind,
                     std::string_view ordering) {
  out_.line("store {}{} {}, ptr {}{}", ordering.empty() ? "" : "atomic ", type, value, address,
            access_tags(kind, type, ordering));
}

// The current instruction's load, or its store of its last operand.
std::string Lowering::access(Element element, const Text& address, const Text& kind, Ordering ordering) {
  const std::string_view spelling = spelling_of(ordering, element);
  if (inst_->type != Type::Void) return widen(out_, element, load(element_name(element), address, kind, spelling));
  store(element_name(element), narrow(out_, element, names_[inst_->operands.back()]), address, kind, spelling);
  if (element == Element::Reference && unit_.needs_barrier(*inst_)) mark_card(address);
  return {};
}

void Lowering::mark_card(const Text& address) {
  const Text number =
      out_.value("lshr i64 {}, {}", out_.value("ptrtoint ptr {} to i64", address), vm::CardTable::kShift);
  const Text card = out_.value("getelementptr i8, ptr {}, i64 {}", address_of(vm::card_table.cards),
                               out_.value("and i64 {}, {}", number, vm::card_table.mask));
  store("i8", std::to_string(vm::CardTable::kDirty), card, "card", "unordered");
}

std::string Lowering::update_atomically(const Text& address) {
  if (inst_->type == Type::Ref) mark_card(address);
  const Text operand = typed(inst_->operands[2]);
  if (inst_->op != Op::CompareExchange) {
    return out_.value("atomicrmw {} ptr {}, {} seq_cst", inst_->op == Op::FetchAdd ? "add" : "xchg", address, operand);
  }
  const Text pair = out_.value("cmpxchg ptr {}, {}, {} seq_cst seq_cst", address, operand, typed(inst_->operands[3]));
  return out_.value("extractvalue {{{}, i1}} {}, 0", type_name(inst_->type), pair);
}

bool Lowering::is_non_null(ir::ValueId object) const {
  const ir::Inst& made = fn_[object];
  if (unit_.is_never_null(object)) return true;
  const auto [first, last] = null_checks_.equal_range(object);
  return std::any_of(first, last,
                     [&](const auto& check) { return dominators_.dominates(check.second, inst_->block); }) ||
         (made.op == Op::Cast && is_non_null(made.operands[0]));
}

// For null, a header of zeros.
std::string Lowering::header_of(ir::ValueId object) {
  static constexpr vm::Array kZeros = {};
  if (is_non_null(object)) return names_[object];
  return out_.value("select i1 {}, ptr {}, ptr {}", out_.value("icmp eq ptr {}, null", names_[object]),
                    address_of(&kZeros), names_[object]);
}

std::string Lowering::class_of(const Text& object) {
  return from_word(Type::Ref, out_.value("zext i32 {} to i64", load("i32", object, "class")));
}

std::string Lowering::length_of(const Text& array) {
  const Text address = offset(array, sizeof(vm::Object));
  return out_.value("load i32, ptr {}{}, !range !{{i32 0, i32 2147483646}}", address, access_tags("length", "i32", {}));
}

template <typename Test>
std::string Lowering::unless_null(ir::ValueId object, const Text& if_null, Test test) {
  if (is_non_null(object)) return test();
  return either(out_.value("icmp eq ptr {}, null", names_[object]), 1.0 / 8, "i1", if_null, test);
}

std::string Lowering::test_class(const Text& object, const vm::Class& klass) {
  Text actual = class_of(object);
  if (klass.is_interface()) {
    const Text entry =
        load("i32", offset(actual, layout::kInterfaceTable + int64_t{klass.interface_bucket} * 4), "metadata");
    const Text is_it = out_.value("icmp eq i32 {}, {}", entry, reinterpret_cast<uintptr_t>(&klass));
    return either(out_.value("icmp ne i32 {}, {}", entry, vm::Class::kSharedBucket), 50, "i1", is_it,
                  [&] { return call_is_subtype(actual, address_of(&klass)); });
  }
  if (!has_no_subtypes(klass)) {
    if (klass.display_index == vm::Class::kDisplaySize) return test_subtype(actual, address_of(&klass));
    actual = load("ptr", offset(actual, layout::kDisplay + klass.display_index * 8), "metadata");
  }
  return out_.value("icmp eq ptr {}, {}", actual, address_of(&klass));
}

std::string Lowering::call_is_subtype(const Text& klass, const Text& other) {
  return out_.value("call zeroext i1 {}(ptr {}, ptr {}) nounwind willreturn memory(none)",
                    address_of(&vm::compiled::is_subtype), klass, other);
}

std::string Lowering::test_subtype(const Text& klass, const Text& other) {
  return either(out_.value("icmp eq ptr {}, {}", klass, other), 1, "i1", "true",
                [&] { return call_is_subtype(klass, other); });
}

// Most arrays hold Object, and then the value's header, which may not be in the cache, is not read.
std::string Lowering::can_store() {
  const Text component = load("ptr", offset(class_of(in(0)), layout::kComponent), "metadata");
  const Text holds_anything = out_.value("icmp eq ptr {}, {}", component, address_of(&*vm::kObjectClass));
  return either(holds_anything, 1, "i1", "true", [&] {
    return unless_null(inst_->operands[1], "true", [&] { return test_subtype(class_of(in(1)), component); });
  });
}

std::string Lowering::bytes_equal() {
  const Text length = length_of(in(0));
  const Text same_length = out_.value("icmp eq i32 {}, {}", length, length_of(in(1)));
  const Text compared =
      out_.value("zext i32 {} to i64", out_.value("select i1 {}, i32 {}, i32 0", same_length, length));
  const Text first = offset(in(0), sizeof(vm::Array));
  const Text difference =
      out_.value("call i32 @bcmp(ptr {}, ptr {}, i64 {})", first, offset(in(1), sizeof(vm::Array)), compared);
  return out_.value("and i1 {}, {}", same_length, out_.value("icmp eq i32 {}, 0", difference));
}

// Takes `size` bytes from the thread's buffer, or has the helper allocate. The state is needed after the helper, which
// keeps its objects alive meanwhile.
std::string Lowering::allocate(const vm::Class& klass, const Text& size, const Text& helper_call) {
  const Text next_address = offset("%thread", layout::kBufferNext);
  const Text memory = load("ptr", next_address, "allocation");
  const Text next = out_.value("getelementptr i8, ptr {}, i64 {}", memory, size);
  const Text end = load("ptr", offset("%thread", layout::kBufferEnd), "allocation");
  const Text quick = out_.new_label();
  const Text slow = out_.new_label();
  const Text done = out_.new_label();
  branch(out_.value("icmp ule ptr {}, {}", next, end), quick, slow, 100);
  out_.begin_block(quick);
  store("ptr", next, next_address, "allocation");
  store("i32", std::to_string(reinterpret_cast<uintptr_t>(&klass)), memory, "class");
  out_.line("br label %{}", done);

  out_.begin_block(slow);
  const Text allocated = out_.value("call ptr {} nounwind cold", helper_call);
  guard(out_.value("icmp ne ptr {}, null", allocated));
  const Text helped = out_.block();
  out_.line("br label %{}", done);
  out_.begin_block(done);
  return out_.value("phi ptr [{}, %{}], [{}, %{}]", memory, quick, allocated, helped);
}

std::string Lowering::allocate_array(const vm::Class& array_class) {
  if (inst_->operands.size() > 1) {
    fill_buffer(inst_->operands);
    const Text array =
        out_.value("call ptr {}(ptr %thread, ptr {}, ptr %buffer, i64 {}) nounwind",
                   address_of(&vm::compiled::new_multi_array), address_of(&array_class), inst_->operands.size());
    guard(out_.value("icmp ne ptr {}, null", array));
    return array;
  }
  // A negative or a large length asks for more than any buffer has.
  const Text length = out_.value("zext i32 {} to i64", in(0));
  const Text bytes = out_.value("shl i64 {}, {}", length, array_class.element_shift);
  const Text rounded = out_.value("and i64 {}, -8", out_.value("add i64 {}, {}", bytes, sizeof(vm::Array) + 7));
  const Text is_small = out_.value("icmp ult i32 {}, {}", in(0), vm::inline_array_limit(array_class));
  const Text size = out_.value("select i1 {}, i64 {}, i64 {}", is_small, rounded, INT32_MAX);
  const Text helper = fmt::format("{}(ptr %thread, ptr {}, i32 {})", address_of(&vm::compiled::new_array),
                                  address_of(&array_class), in(0));
  const Text array = allocate(array_class, size, helper);
  // On both paths, so that LLVM knows the length afterwards.
  store("i32", in(0), offset(array, sizeof(vm::Object)), "length");
  out_.line("fence {}", kPublication);
  return array;
}

// Swaps the lock word between free and held once by this thread, or has a helper do more. A swap that fails takes as
// long as one that succeeds, so the word is read first.
void Lowering::use_monitor(bool locks) {
  const Text mine =
      out_.value("shl i32 {}, {}", load("i32", offset("%thread", layout::kThreadId), "metadata"), vm::kOwnerShift);
  const Text word = offset(in(0), layout::kLockWord);
  const Text expected = locks ? "0" : mine;
  const Text differs = out_.value("icmp ne i32 {}, {}", load("i32", word, {}, "monotonic"), expected);
  const Text has_swapped = either(differs, 1.0 / 50, "i1", "false", [&] {
    return out_.value("extractvalue {{i32, i1}} {}, 1",
                      out_.value("cmpxchg ptr {}, i32 {}, i32 {} seq_cst seq_cst", word, expected, locks ? mine : "0"));
  });
  either(has_swapped, 50, {}, {}, [&] {
    if (locks) fill_record(false);
    guard(locks ? out_.value("call zeroext i1 {}(ptr %thread, ptr %record, ptr {}) nounwind",
                             address_of(&vm::compiled::lock), in(0))
                : out_.value("call zeroext i1 {}(ptr %thread, ptr {}) nounwind", address_of(&vm::compiled::unlock),
                             in(0)));
    return Text();
  });
}

// A selection that the class does not remember yet is the interpreter's to make.
std::string Lowering::dispatch(const vm::Method& resolved) {
  const int64_t bucket = layout::kInterfaceDispatch + static_cast<int64_t>(vm::dispatch_bucket_of(resolved)) * 8;
  const Text first = load("ptr", offset(in(0), bucket), "dispatch", "unordered");
  const Text before = out_.block();
  const Text search = out_.new_label();
  const Text again = out_.new_label();
  const Text found = out_.new_label();
  const Text next = out_.new_name();
  out_.line("br label %{}", search);
  out_.begin_block(search);
  const Text entry = out_.value("phi ptr [{}, %{}], [{}, %{}]", first, before, next, again);
  guard(out_.value("icmp ne ptr {}, null", entry));
  const Text selector = load("ptr", offset(entry, layout::kSelector), "dispatch");
  branch(out_.value("icmp eq ptr {}, {}", selector, address_of(&resolved)), found, again, 16);
  out_.begin_block(again);
  out_.line("{} = load ptr, ptr {}", next, offset(entry, layout::kNextDispatch));
  out_.line("br label %{}", search);
  out_.begin_block(found);
  return load("ptr", offset(entry, layout::kTarget), "dispatch");
}

}  // namespace craton::jit
