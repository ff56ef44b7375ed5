// Calls, fields, strings and arrays, for the templates of the C++ API.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "classfile/names.hpp"
#include "embed/host_call.hpp"
#include "embed/overloads.hpp"
#include "support/output.hpp"
#include "vm/heap/paged_array.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/loader/arrays.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"
#include "vm/reflection/members.hpp"

namespace cratonvm {
namespace {

namespace classfile = craton::classfile;
namespace vm = craton::vm;
using craton::embed::choose_overload;
using craton::embed::enter;
using craton::embed::instance_of;
using craton::embed::name_of;
using craton::embed::Overload;
using craton::embed::to_slot;
using craton::embed::to_value;
using detail::Access;
using detail::Target;
using detail::Value;

constinit const vm::KnownMethod kDispatchUncaught{"java/lang/Thread", "dispatchUncaughtException"};

// The class whose members `self` stands for, ready for use.
vm::Class& owner_of(vm::Thread& thread, Target target, const Object& self, std::string_view member) {
  if (!self) throw Error(fmt::format("cannot use {} of null", member));
  if (target == Target::Instance) return Access::object_of(self)->klass();
  vm::Class& owner = vm::Class::of_mirror(instance_of(self, *vm::kClassClass));
  vm::initialize(thread, owner);
  return owner;
}

void store_elements(vm::Thread& thread, vm::Array* array, std::span<const Value> elements) {
  vm::Class& component = *array->klass().component;
  std::byte* place = array->data<std::byte>();
  for (const Value& element : elements) {
    vm::store_value(component.type, place, to_slot(thread, element, component));
    place += classfile::size_of(component.type);
  }
}

vm::Slot call(vm::Thread& thread, vm::Method& method, vm::Object* receiver, const Overload& overload,
              std::span<const Value> arguments) {
  std::array<vm::Slot, classfile::kMaxParameterSlots> slots{};  // On the stack, where the collector sees new boxes.
  size_t used = 0;
  if (receiver != nullptr) slots[used++] = vm::Slot::of(receiver);
  for (size_t i = 0; i < overload.fixed; ++i) {
    slots[used] = to_slot(thread, arguments[i], *overload.types[i]);
    used += classfile::slot_count(overload.types[i]->type);
  }
  if (overload.gathers != nullptr) {
    const std::span<const Value> rest = arguments.subspan(overload.fixed);
    vm::Array* array = vm::allocate_array(thread, *overload.gathers, static_cast<int32_t>(rest.size()));
    store_elements(thread, array, rest);
    slots[used++] = vm::Slot::of(array);
  }
  return vm::invoke(thread, method, std::span(slots).first(used));
}

Value call_by_name(vm::Thread& thread, Target target, const Object& self, std::string_view name,
                   std::span<const Value> arguments) {
  vm::Class& owner = owner_of(thread, target, self, name);
  const Overload overload = choose_overload(thread, owner, target, name, arguments);
  if (target == Target::Constructor) {
    vm::Object* object = vm::jdk::instantiate(thread, owner);
    call(thread, *overload.method, object, overload, arguments);
    return detail::reference(Access::handle_of(object));
  }
  const bool is_static = target == Target::Static;
  vm::Method& method = is_static ? *overload.method : vm::select_method(thread, owner, *overload.method);
  return to_value(method.result,
                  call(thread, method, is_static ? nullptr : Access::object_of(self), overload, arguments));
}

vm::Field& find_field(vm::Thread& thread, Target target, const Object& self, std::string_view name) {
  vm::Class& owner = owner_of(thread, target, self, name);
  std::vector<vm::Class*> types;
  for (vm::Class* type = &owner; type != nullptr; type = type->super) types.push_back(type);
  types.insert(types.end(), owner.all_interfaces.begin(), owner.all_interfaces.end());
  for (vm::Class* type : types) {
    vm::Field* field = type->declared_field(craton::embed::to_modified_utf8(name));
    if (field == nullptr || field->is_static() != (target == Target::Static)) continue;
    vm::initialize(thread, *type);
    return *field;
  }
  throw Error(fmt::format("no {} field {}.{}", target == Target::Static ? "static" : "instance", name_of(owner), name));
}

vm::Array* array_of(vm::Thread& thread, const Object& handle, vm::Class& component) {
  return static_cast<vm::Array*>(instance_of(handle, vm::array_class_of(thread, component)));
}

vm::Class& class_of(detail::Letter type) {
  return type == detail::kReference ? *vm::kObjectClass : vm::primitive_class(static_cast<vm::Type>(type));
}

void call_main(vm::Thread& thread, const Class& klass, const Value& arguments) {
  const vm::Method* main = vm::jdk::find_launchable_main(thread, owner_of(thread, Target::Static, klass, "main"));
  const std::string signature = fmt::format("main{}", main != nullptr ? main->descriptor : "([Ljava/lang/String;)V");
  const std::span given(&arguments, signature == "main()V" ? 0 : 1);
  if (main == nullptr || main->is_static()) {
    call_by_name(thread, Target::Static, klass, signature, given);
  } else {
    vm::Class& owner = owner_of(thread, Target::Static, klass, "main");
    const Overload constructor = choose_overload(thread, owner, Target::Constructor, "<init>()V", {});
    vm::Object* instance = vm::jdk::instantiate(thread, owner);
    call(thread, *constructor.method, instance, constructor, {});
    call_by_name(thread, Target::Instance, Access::handle_of(instance), signature, given);
  }
}

void report_uncaught(vm::Thread& thread) {
  try {
    kDispatchUncaught.call(thread, thread.current_object, vm::take_exception(thread));
  } catch (const vm::JavaThrow&) {
    craton::print_message(stderr, "\nException: {} thrown from the UncaughtExceptionHandler\n",
                          name_of(vm::take_exception(thread)->klass()));
  }
}

}  // namespace

bool Object::operator==(const Object& other) const { return Access::object_of(*this) == Access::object_of(other); }

Class Object::type() const { return call<Class>("getClass"); }

Class::Class(Object object) : Object(std::move(object)) {
  if (*this) enter([&](vm::Thread&) { instance_of(*this, *vm::kClassClass); });
}

Value detail::invoke(Target target, const Object& self, std::string_view method, std::span<const Value> arguments) {
  return enter([&](vm::Thread& thread) { return call_by_name(thread, target, self, method, arguments); });
}

int Class::run_main(const std::vector<std::string>& arguments) const {
  const Value strings = detail::to_java(arguments);
  return enter([&](vm::Thread& thread) {
    try {
      call_main(thread, *this, strings);
      return 0;
    } catch (const vm::JavaThrow&) {
      report_uncaught(thread);
      return 1;
    }
  });
}

Value detail::read_field(Target target, const Object& self, std::string_view name) {
  return enter([&](vm::Thread& thread) {
    const vm::Field& field = find_field(thread, target, self, name);
    const vm::Slot slot = vm::load_value(field.type, field.address(Access::object_of(self)));
    return to_value(field.type, slot);
  });
}

void detail::write_field(Target target, const Object& self, std::string_view name, const Value& value) {
  enter([&](vm::Thread& thread) {
    const vm::Field& field = find_field(thread, target, self, name);
    if (field.is(classfile::kFinal)) throw Error(fmt::format("{}.{} is final", name_of(*field.holder), name));
    const vm::Slot slot = to_slot(thread, value, vm::load_type(thread, *field.holder->loader, field.descriptor));
    vm::store_value(field.type, field.address(Access::object_of(self)), slot);
  });
}

Value detail::convert(const Value& value, Letter type) {
  return enter([&](vm::Thread& thread) {
    return to_value(static_cast<vm::Type>(type), to_slot(thread, value, class_of(type)));
  });
}

Object detail::new_string(std::string_view text) {
  return enter([&](vm::Thread& thread) { return Access::handle_of(vm::new_string(thread, text)); });
}

std::string detail::read_string(const Object& string) {
  return enter([&](vm::Thread&) { return craton::embed::text_of(instance_of(string, *vm::kStringClass)); });
}

Object detail::new_array(std::string_view element_descriptor, size_t length) {
  if (length > std::numeric_limits<int32_t>::max()) {
    throw Error(fmt::format("a Java array cannot have {} elements", length));
  }
  return enter([&](vm::Thread& thread) {
    vm::Class& component = vm::load_type(thread, vm::Loader::boot(), element_descriptor);
    return Access::handle_of(vm::new_array(thread, component, static_cast<int32_t>(length)));
  });
}

std::span<std::byte> detail::primitive_elements(const Object& handle, Letter type) {
  return enter([&](vm::Thread& thread) {
    vm::Array* array = array_of(thread, handle, class_of(type));
    return std::span(array->data<std::byte>(), static_cast<size_t>(array->length) << array->klass().element_shift);
  });
}

void detail::fetch_elements(void* elements) {
  const vm::PagedArray* const paged = vm::PagedArray::with_elements(elements);
  if (vm::PageOwner* const owner = paged != nullptr ? paged->owner() : nullptr) owner->open_pages();
}

std::vector<Object> detail::read_elements(const Object& handle) {
  return enter([&](vm::Thread& thread) {
    const std::span elements = array_of(thread, handle, *vm::kObjectClass)->elements<vm::Object*>();
    std::vector<Object> handles(elements.size());
    std::ranges::transform(elements, handles.begin(), Access::handle_of);
    return handles;
  });
}

void detail::write_elements(const Object& handle, std::span<const Value> elements) {
  enter([&](vm::Thread& thread) { store_elements(thread, array_of(thread, handle, *vm::kObjectClass), elements); });
}

}  // namespace cratonvm
