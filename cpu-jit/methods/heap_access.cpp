#include "cpu-jit/methods/heap_access.hpp"

#include <algorithm>

#include "cpu-jit/methods/layout.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/sync/thin_lock.hpp"

namespace craton::jit {
namespace {

using ir::Element;
using ir::Type;

// A reference is always read and written whole; other plain accesses stay free for the vectoriser.
std::string_view ordering_of(Element type, bool is_volatile = false) {
  if (is_volatile) return "seq_cst";
  return type == Element::Reference ? "unordered" : "";
}

std::string kind_of(const vm::Field& field) { return fmt::format("{}", static_cast<const void*>(&field)); }
std::string kind_of(Element element) { return fmt::format("element{}", ir::alias_class(element)); }

std::string field_address(Unit& unit, Ref object, const vm::Field& field) {
  if (field.is_static()) return address_of(field.static_address);
  unit.require_non_null(object);
  return unit.offset(object->text, field.offset);
}

std::string element_address(Unit& unit, Element element, Ref array, Ref index) {
  return unit.out.value("getelementptr inbounds {}, ptr {}, i64 {}", element_name(element),
                        unit.offset(unit.use(array), sizeof(vm::Array)),
                        unit.out.value("zext nneg i32 {} to i64", index->text));
}

const std::string& local_for(const VirtualObject& object, const vm::Field& field) {
  return std::ranges::find(object.fields, &field, [](const auto& entry) { return entry.first; })->second;
}

// On a path that is never taken, a constant or a virtual object can be of a class that has no such field.
bool has_field(Ref object, const vm::Field& field) { return object->exact_class()->is_subtype_of(*field.holder); }

// Null if it is still the default value, which may yet change.
Ref settled_value(Unit& unit, Element type, const void* address, bool is_final, bool has_stable_elements) {
  const ir::Bits bits = ir::truncated(ir::type_of(type), vm::load_value(type, address).bits);
  if (bits == 0 && !is_final) return nullptr;
  Value value = *unit.constant(ir::type_of(type), bits);
  value.has_stable_elements = has_stable_elements;
  return unit.make(std::move(value));
}

std::string stored_form(Unit& unit, Element type, Ref value) {
  const std::string& text = unit.use(value);
  return narrow(unit.out, type, type == Element::Boolean ? unit.out.value("and i32 {}, 1", text) : text);
}

Ref fresh(Unit& unit, std::string text, vm::Class& klass) {
  return unit.make(
      {.type = Type::Ref, .text = std::move(text), .bound = &klass, .is_exact = true, .is_non_null = true});
}

// Takes a cell from the thread's buffer at that address, or has the helper allocate. The state is needed after the
// helper, which keeps its objects alive meanwhile.
template <typename Initialize>
Ref allocate(Unit& unit, vm::Class& klass, const std::string& buffer, const std::string& cell_size,
             const std::string& helper_call, Initialize initialize) {
  Writer& out = unit.out;
  const std::string next_address = unit.offset(buffer, layout::kBufferNext);
  const std::string cell = unit.load("ptr", next_address, "allocation");
  const std::string end = unit.load("ptr", unit.offset(buffer, layout::kBufferEnd), "allocation");
  const std::string done = out.new_label();
  const std::string slow = unit.fork(out.value("icmp ne ptr {}, {}", cell, end), 500);
  unit.store("ptr", out.value("getelementptr i8, ptr {}, i64 {}", cell, cell_size), next_address, "allocation");
  unit.store("i32", std::to_string(reinterpret_cast<uintptr_t>(&klass)), cell, "class");
  const Arrival quick = unit.jump(done, {fresh(unit, cell, klass)});

  unit.resume(slow, quick.flow);
  const std::string allocated = out.value("call ptr {} nounwind cold", helper_call);
  unit.guard(out.value("icmp ne ptr {}, null", allocated));
  const Arrival arrivals[] = {quick, unit.jump(done, {fresh(unit, allocated, klass)})};
  const Ref object = unit.merge(done, arrivals)[0];
  initialize(object);
  return object;
}

std::string test_subtype(Unit& unit, const std::string& klass, const std::string& other) {
  Writer& out = unit.out;
  const std::string done = out.new_label();
  const std::string distant = unit.fork(out.value("icmp eq ptr {}, {}", klass, other), 1);
  const Arrival same = unit.jump(done, {unit.constant(Type::Bool, 1)});
  unit.resume(distant, same.flow);
  const std::string answer = out.value("call zeroext i1 {}(ptr {}, ptr {}) nounwind willreturn memory(none)",
                                       address_of(&vm::compiled::is_subtype), klass, other);
  const Arrival arrivals[] = {same, unit.jump(done, {unit.make(Type::Bool, answer)})};
  return unit.merge(done, arrivals)[0]->text;
}

// For an object that is not null.
Ref test_class(Unit& unit, Ref object, vm::Class& klass) {
  if (object->bound != nullptr && object->bound->is_subtype_of(klass)) return unit.constant(Type::Bool, 1);
  if (object->is_exact) return unit.constant(Type::Bool, 0);
  if (has_no_subtypes(klass)) {
    return unit.make(
        Type::Bool, unit.out.value("icmp eq i32 {}, {}", unit.class_word(object), reinterpret_cast<uintptr_t>(&klass)));
  }
  const std::string actual = unit.class_of(object);
  if (klass.display_index == vm::Class::kDisplaySize)
    return unit.make(Type::Bool, test_subtype(unit, actual, address_of(&klass)));
  const std::string ancestor =
      unit.load("ptr", unit.offset(actual, layout::kDisplay + klass.display_index * 8), "metadata");
  return unit.make(Type::Bool, unit.out.value("icmp eq ptr {}, {}", ancestor, address_of(&klass)));
}

template <typename Test>
Ref unless_null(Unit& unit, Ref object, bool if_null, Test test) {
  if (object->constant == 0) return unit.constant(Type::Bool, if_null);
  if (object->is_non_null || std::ranges::count(unit.flow.non_null, object) > 0) return test();
  const Flow before = unit.flow;
  const std::string done = unit.out.new_label();
  const std::string is_null = unit.fork(unit.out.value("icmp ne ptr {}, null", object->text), 8);
  const Arrival tested = unit.jump(done, {test()});
  unit.resume(is_null, before);
  const Arrival arrivals[] = {tested, unit.jump(done, {unit.constant(Type::Bool, if_null)})};
  return unit.merge(done, arrivals)[0];
}

// Swaps the lock word between free and held once by this thread. Goes on where that failed, and returns the label for
// where it did not.
std::string try_thin_lock(Unit& unit, Ref object, bool is_locking) {
  Writer& out = unit.out;
  const std::string id = unit.load("i32", unit.offset("%thread", layout::kThreadId), "metadata");
  const std::string mine = out.value("shl i32 {}, {}", id, vm::kOwnerShift);
  const std::string swap =
      out.value("cmpxchg ptr {}, i32 {}, i32 {} seq_cst seq_cst", unit.offset(unit.use(object), layout::kLockWord),
                is_locking ? "0" : mine, is_locking ? mine : "0");
  return unit.fork(out.value("xor i1 {}, true", out.value("extractvalue {{i32, i1}} {}, 1", swap)), 1.0 / 50);
}

void join_at(Unit& unit, const std::string& label) {
  unit.out.line("br label %{}", label);
  unit.out.begin_block(label);
}

}  // namespace

Ref read_field(Unit& unit, Ref object, const vm::Field& field) {
  const Type type = ir::type_of(field.type);
  if (object != nullptr && object->object != nullptr) {
    if (!has_field(object, field)) return unit.constant(type, 0);
    return unit.typed(unit.load(type_name(type), local_for(*object->object, field), {}), *field.holder,
                      field.descriptor);
  }
  vm::Object* holder = object != nullptr ? object->constant_object() : nullptr;
  if ((field.is_static() || (holder != nullptr && has_field(object, field))) && is_settled(field)) {
    // The constructor of a constant object may still be running, but a class's initialiser has ended.
    const bool is_final =
        field.is(classfile::kFinal) && (field.is_static() || field.holder->name.starts_with("java/lang/"));
    if (const Ref value = settled_value(unit, field.type, field.address(holder), is_final, is_stable(field)))
      return value;
  }
  const std::string stored = unit.load(element_name(field.type), field_address(unit, object, field), kind_of(field),
                                       ordering_of(field.type, field.is(classfile::kVolatile)));
  return unit.typed(widen(unit.out, field.type, stored), *field.holder, field.descriptor);
}

void write_field(Unit& unit, Ref object, const vm::Field& field, Ref value) {
  const std::string stored = stored_form(unit, field.type, value);
  if (object == nullptr || object->object == nullptr) {
    unit.store(element_name(field.type), stored, field_address(unit, object, field), kind_of(field),
               ordering_of(field.type, field.is(classfile::kVolatile)));
  } else if (has_field(object, field)) {
    unit.store(type_name(value->type), widen(unit.out, field.type, stored), local_for(*object->object, field), {});
  }
  unit.flow.state = nullptr;
}

Ref read_element(Unit& unit, Element element, Ref array, Ref index) {
  auto* known = static_cast<vm::Array*>(array->constant_object());
  if (known != nullptr && array->has_stable_elements && known->klass().element_type == element && index->constant &&
      *index->constant >= 0 && *index->constant < known->length) {
    const std::byte* address = known->data<std::byte>() + *index->constant * classfile::size_of(element);
    if (const Ref value = settled_value(unit, element, address, false, false)) return value;
  }
  const std::string stored = unit.load(element_name(element), element_address(unit, element, array, index),
                                       kind_of(element), ordering_of(element));
  const Ref value = unit.make(ir::type_of(element), widen(unit.out, element, stored));
  vm::Class* component = element == Element::Reference && array->bound != nullptr ? array->bound->component : nullptr;
  return component != nullptr ? narrowed(unit, value, *component, false) : value;
}

void write_element(Unit& unit, Element element, Ref array, Ref index, Ref value) {
  unit.store(element_name(element), stored_form(unit, element, value), element_address(unit, element, array, index),
             kind_of(element), ordering_of(element));
  unit.flow.state = nullptr;
}

void check_index(Unit& unit, Ref index, Ref length) {
  if (index->constant && length->constant && *index->constant >= 0 && *index->constant < *length->constant) return;
  unit.guard(unit.out.value("icmp ult i32 {}, {}", index->text, length->text));
}

void store_reference_element(Unit& unit, Ref array, Ref index, Ref value) {
  const vm::Class* known = array->exact_class();
  const Ref fits = unless_null(unit, value, true, [&] {
    if (known != nullptr && known->is_array()) return test_class(unit, value, *known->component);
    // Most arrays hold Object, or exactly the class of the value.
    const std::string component = unit.load("ptr", unit.offset(unit.class_of(array), layout::kComponent), "metadata");
    const std::string actual = unit.class_of(value);
    const std::string root = unit.load("ptr", unit.offset(actual, layout::kDisplay), "metadata");
    const std::string is_root = unit.out.value("icmp eq ptr {}, {}", component, root);
    return unit.make(
        Type::Bool,
        test_subtype(unit, actual, unit.out.value("select i1 {}, ptr {}, ptr {}", is_root, actual, component)));
  });
  unit.guard(fits->text);
  write_element(unit, Element::Reference, array, index, value);
}

void store_byte_or_boolean(Unit& unit, Ref array, Ref index, Ref value) {
  if (const vm::Class* known = array->exact_class()) {
    return write_element(unit, known->element_type == Element::Boolean ? Element::Boolean : Element::Byte, array, index,
                         value);
  }
  Writer& out = unit.out;
  const std::string type = unit.load("i8", unit.offset(unit.class_of(array), layout::kElementType), "metadata");
  const std::string mask = out.value("select i1 {}, i32 1, i32 -1",
                                     out.value("icmp eq i8 {}, {}", type, static_cast<int>(Element::Boolean)));
  write_element(unit, Element::Byte, array, index,
                unit.make(Type::Int, out.value("and i32 {}, {}", value->text, mask)));
}

Ref allocate_object(Unit& unit, vm::Class& klass) {
  const int64_t buffer = layout::kBuffers + klass.size_class * static_cast<int64_t>(sizeof(vm::AllocationBuffer));
  const std::string helper =
      fmt::format("{}(ptr %thread, ptr {})", address_of(&vm::compiled::new_object), address_of(&klass));
  return allocate(unit, klass, unit.offset("%thread", buffer), std::to_string(vm::kCellSizes[klass.size_class]), helper,
                  [](Ref) {});
}

Ref allocate_array(Unit& unit, vm::Class& array_class, Ref length) {
  Writer& out = unit.out;
  // A negative or a large length gets size class 0, whose buffer is always empty.
  const std::string bytes =
      out.value("shl i64 {}, {}", out.value("zext i32 {} to i64", length->text), array_class.element_shift);
  const std::string words = out.value("lshr i64 {}, 3", out.value("add i64 {}, {}", bytes, sizeof(vm::Array) + 7));
  const std::string is_small =
      out.value("icmp ult i64 {}, {}", words, std::min(vm::kSizeClassByWords.size(), vm::smallest_paged_array() / 8));
  const std::string entry = out.value("getelementptr i8, ptr {}, i64 {}", address_of(vm::kSizeClassByWords.data()),
                                      out.value("select i1 {}, i64 {}, i64 0", is_small, words));
  const std::string size_class = out.value("select i1 {}, i8 {}, i8 0", is_small, unit.load("i8", entry, "metadata"));
  const std::string buffer = out.value("getelementptr inbounds [{} x i8], ptr {}, i8 {}", sizeof(vm::AllocationBuffer),
                                       unit.offset("%thread", layout::kBuffers), size_class);
  const std::string helper = fmt::format("{}(ptr %thread, ptr {}, i32 {})", address_of(&vm::compiled::new_array),
                                         address_of(&array_class), length->text);
  return allocate(unit, array_class, buffer,
                  unit.load("i64", unit.offset(buffer, layout::kBufferCellSize), "allocation"), helper, [&](Ref array) {
                    // On both paths, so that LLVM knows the length afterwards.
                    unit.store("i32", length->text, unit.offset(array->text, sizeof(vm::Object)), "length");
                    order_before_publication(unit);
                  });
}

Ref allocate_multi_array(Unit& unit, vm::Class& array_class, std::span<const Ref> lengths) {
  std::vector<std::string> words;
  for (const Ref length : lengths) words.push_back(unit.to_word(length));
  unit.fill_buffer(words);
  const std::string array =
      unit.out.value("call ptr {}(ptr %thread, ptr {}, ptr %buffer, i64 {}) nounwind",
                     address_of(&vm::compiled::new_multi_array), address_of(&array_class), lengths.size());
  unit.guard(unit.out.value("icmp ne ptr {}, null", array));
  return fresh(unit, array, array_class);
}

void order_before_publication(Unit& unit) { unit.out.line(R"(fence syncscope("singlethread") release)"); }

Ref test_instance(Unit& unit, Ref object, vm::Class& klass, bool if_null) {
  if (if_null && object->bound != nullptr && object->bound->is_subtype_of(klass)) return unit.constant(Type::Bool, 1);
  return unless_null(unit, object, if_null, [&] { return test_class(unit, object, klass); });
}

Ref narrowed(Unit& unit, Ref object, vm::Class& klass, bool is_exact) {
  const bool says_nothing = object->bound != nullptr && object->bound->is_subtype_of(klass) && !is_exact;
  if (object->constant || object->is_exact || says_nothing || (klass.bottom_class().is_interface() && !is_exact))
    return object;
  Value value = *object;
  value.bound = &klass;
  value.is_exact = is_exact || has_no_subtypes(klass);
  value.is_non_null = object->is_non_null || std::ranges::count(unit.flow.non_null, object) > 0;
  return unit.make(std::move(value));
}

void fill_record(Unit& unit, const vm::CallSite& site) {
  unit.store("ptr", address_of(&site), "%record", "record");
  unit.store("ptr", "%caller", unit.offset("%record", sizeof(void*)), "record");
}

void lock(Unit& unit, Ref object, const vm::CallSite& site, const State* live) {
  unit.require_non_null(object);
  const std::string done = try_thin_lock(unit, object, true);
  fill_record(unit, site);
  unit.guard(unit.out.value("call zeroext i1 {}(ptr %thread, ptr %record, ptr {}) nounwind",
                            address_of(&vm::compiled::lock), object->text));
  unit.keep_alive(live);
  join_at(unit, done);
  unit.flow.state = nullptr;
}

void unlock(Unit& unit, Ref object) {
  unit.require_non_null(object);
  const std::string done = try_thin_lock(unit, object, false);
  unit.guard(unit.out.value("call zeroext i1 {}(ptr %thread, ptr {}) nounwind", address_of(&vm::compiled::unlock),
                            object->text));
  join_at(unit, done);
  unit.flow.state = nullptr;
}

}  // namespace craton::jit
