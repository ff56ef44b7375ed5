// Methods that the host looks up once. All that does not depend on the arguments is settled then.

#include <fmt/core.h>

#include "embed/host_call.hpp"
#include "embed/overloads.hpp"
#include "vm/jdk/known.hpp"
#include "vm/loader/dispatch.hpp"
#include "vm/loader/loader.hpp"

namespace cratonvm::detail {

namespace classfile = craton::classfile;
namespace embed = craton::embed;
namespace vm = craton::vm;

struct Callee {
  Class owner;
  vm::Method& method;
  std::vector<vm::Class*> types;  // Of the receiver, if there is one, and of the parameters.
  bool drops_result;
};

std::shared_ptr<const Callee> look_up(Target target, const Class& owner, std::string_view name,
                                      std::span<const Letter> parameters, Letter result) {
  const bool has_receiver = target == Target::Instance;
  if (has_receiver && (parameters.empty() || parameters[0] != kReference)) {
    throw Error(fmt::format("the first parameter of the instance method {} must be its receiver", name));
  }
  return embed::enter([&](vm::Thread& thread) {
    vm::Class& klass = vm::Class::of_mirror(embed::instance_of(owner, *vm::kClassClass));
    vm::initialize(thread, klass);
    vm::Method& method = embed::choose_by_letters(klass, target, name, parameters.subspan(has_receiver ? 1 : 0));
    if (result != kVoid && result != static_cast<Letter>(method.result)) {
      throw Error(classfile::to_standard_utf8(fmt::format("{} has another type of result", method.pretty_name())));
    }
    Callee callee = {owner, method, {}, result == kVoid};
    if (has_receiver) callee.types.push_back(&klass);
    for (const std::string_view type : classfile::split_method_descriptor(method.descriptor).parameters) {
      callee.types.push_back(&vm::load_type(thread, *method.holder->loader, type));
    }
    return std::make_shared<const Callee>(std::move(callee));
  });
}

Value invoke(const Callee& callee, std::span<const Value> arguments) {
  return embed::enter([&](vm::Thread& thread) {
    // Clearing room for the longest list of arguments would cost more than the call.
    auto* const slots = static_cast<vm::Slot*>(alloca(callee.method.argument_slots * sizeof(vm::Slot)));
    size_t used = 0;
    for (size_t i = 0; i < arguments.size(); ++i) {
      slots[used++] = embed::to_slot(thread, arguments[i], *callee.types[i]);
      if (classfile::slot_count(callee.types[i]->type) == 2) slots[used++] = {};
    }
    vm::Method& method =
        callee.method.is_static()
            ? callee.method
            : vm::select_method(thread, embed::instance_of(arguments[0].object, *callee.types[0])->klass(),
                                callee.method);
    const vm::Slot result = vm::invoke(thread, method, {slots, used});
    return embed::to_value(callee.drops_result ? vm::Type::Void : method.result, result);
  });
}

}  // namespace cratonvm::detail
