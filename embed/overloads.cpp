#include "embed/overloads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "classfile/modified_utf8.hpp"
#include "vm/loader/loader.hpp"

namespace craton::embed {
namespace {

using Methods = std::vector<vm::Method*>;

std::string_view parameters_of(const vm::Method& method) {
  return method.descriptor.substr(0, method.descriptor.rfind(')'));
}

// Of methods with the same parameters only the first found counts, which is the one that overrides or hides the rest.
Methods candidates_in(vm::Class& owner, Target target, const MethodName& name) {
  Methods found;
  const auto search = [&](const vm::Class& type) {
    for (vm::Method& method : type.methods) {
      if (!name.matches(method) || method.is_static() != (target == Target::Static)) continue;
      if (method.is_constructor() != (target == Target::Constructor) || method.name == "<clinit>") continue;
      const auto is_same = [&](const vm::Method* other) { return parameters_of(*other) == parameters_of(method); };
      if (std::ranges::none_of(found, is_same)) found.push_back(&method);
    }
  };
  search(owner);
  if (target == Target::Constructor) return found;
  for (const vm::Class* type = owner.super; type != nullptr; type = type->super) search(*type);
  if (target == Target::Instance) {
    for (const vm::Class* type : owner.all_interfaces) search(*type);
  }
  return found;
}

// The method as it would take so many arguments.
std::optional<Overload> shape(vm::Thread& thread, vm::Method& method, size_t count, bool gather) {
  const std::vector<std::string_view> parameters = classfile::split_method_descriptor(method.descriptor).parameters;
  const bool can_gather = method.is(classfile::kVarargs) && !parameters.empty() && parameters.back()[0] == '[';
  if (gather ? !can_gather || count + 1 < parameters.size() : count != parameters.size()) return std::nullopt;
  Overload overload{.method = &method, .types = {}, .fixed = parameters.size() - (gather ? 1 : 0)};
  for (const std::string_view parameter : parameters) {
    overload.types.push_back(&vm::load_type(thread, *method.holder->loader, parameter));
  }
  if (gather) {
    overload.gathers = overload.types.back();
    overload.types.pop_back();
    overload.types.resize(count + 1, overload.gathers->component);
  }
  return overload;
}

// Those that take the arguments in the earliest phase in which any does.
std::vector<Overload> applicable(vm::Thread& thread, const Methods& candidates, std::span<const Value> arguments) {
  std::vector<Overload> best;
  std::tuple<bool, bool, Conversion> best_phase;
  for (vm::Method* method : candidates) {
    for (const bool gather : {false, true}) {
      std::optional<Overload> overload = shape(thread, *method, arguments.size(), gather);
      if (!overload) continue;
      Conversion hardest = Conversion::Widening;
      for (size_t i = 0; i < arguments.size(); ++i) {
        hardest = std::max(hardest, conversion_of(thread, arguments[i], *overload->types[i]));
      }
      const std::tuple phase{!method->is(classfile::kPublic), gather, hardest};
      if (hardest == Conversion::Impossible || (!best.empty() && phase > best_phase)) continue;
      if (phase != best_phase) best.clear();
      best_phase = phase;
      best.push_back(*std::move(overload));
    }
  }
  return best;
}

bool is_as_specific(const Overload& first, const Overload& second) {
  return std::ranges::equal(first.types, second.types, [](auto* one, auto* other) { return is_subtype(*one, *other); });
}

constexpr std::string_view kNoneFits[] = {"no instance method", "no static method", "no constructor"};

[[noreturn]] void throw_no_choice(std::string_view problem, const vm::Class& owner, std::string_view name,
                                  const std::vector<std::string>& types, const Methods& candidates) {
  std::string message =
      fmt::format("{} {}.{} for the arguments ({})", problem, name_of(owner), name, fmt::join(types, ", "));
  for (const vm::Method* method : candidates) {
    message += classfile::to_standard_utf8(fmt::format("\n  candidate: {}", method->pretty_name()));
  }
  throw cratonvm::Error(message);
}

}  // namespace

bool MethodName::matches(const vm::Method& method) const {
  if (!text_.starts_with(method.name)) return false;
  const std::string_view descriptor = std::string_view(text_).substr(method.name.size());
  return descriptor.empty() || descriptor == method.descriptor;
}

Overload choose_overload(vm::Thread& thread, vm::Class& owner, Target target, std::string_view name,
                         std::span<const Value> arguments) {
  const Methods candidates = candidates_in(owner, target, MethodName(name));
  std::vector<Overload> fitting = applicable(thread, candidates, arguments);
  Methods rivals;
  for (Overload& overload : fitting) {
    const auto is_beaten = [&](const Overload& other) { return is_as_specific(overload, other); };
    if (std::ranges::all_of(fitting, is_beaten)) return std::move(overload);
    rivals.push_back(overload.method);
  }
  std::vector<std::string> types;
  for (const Value& argument : arguments) types.push_back(type_name_of(argument));
  if (rivals.empty()) throw_no_choice(kNoneFits[static_cast<size_t>(target)], owner, name, types, candidates);
  throw_no_choice("more than one", owner, name, types, rivals);
}

vm::Method& choose_by_letters(vm::Class& owner, Target target, std::string_view name,
                              std::span<const char> parameters) {
  const Methods candidates = candidates_in(owner, target, MethodName(name));
  Methods fitting = candidates;
  std::erase_if(fitting, [&](const vm::Method* method) {
    return !std::ranges::equal(classfile::split_method_descriptor(method->descriptor).parameters, parameters, {},
                               [](std::string_view each) { return static_cast<char>(classfile::type_of(each)); });
  });
  if (fitting.size() == 1) return *fitting[0];
  std::vector<std::string> types;
  for (const char letter : parameters) {
    types.emplace_back(letter == cratonvm::detail::kReference ? "a reference" : classfile::keyword(vm::Type(letter)));
  }
  if (fitting.empty()) throw_no_choice(kNoneFits[static_cast<size_t>(target)], owner, name, types, candidates);
  throw_no_choice("more than one", owner, name, types, fitting);
}

}  // namespace craton::embed
