#include "vm/loader/call_sites.hpp"

#include "vm/jdk/boxes.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/jdk/upcalls.hpp"
#include "vm/loader/arrays.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/thread.hpp"

namespace craton::vm {
namespace {

constexpr std::string_view kNatives = "java/lang/invoke/MethodHandleNatives";
constinit const KnownMethod kLinkMethod{kNatives, "linkMethod"};
constinit const KnownMethod kLinkMethodHandle{kNatives, "linkMethodHandleConstant"};
constinit const KnownMethod kFindMethodType{kNatives, "findMethodHandleType"};

// As in any other place in a hidden class, its own name means itself.
Class& load_type_for(Thread& thread, Class& from, std::string_view descriptor, bool check_access) {
  const bool is_own = descriptor[0] == 'L' && descriptor.substr(1, descriptor.size() - 2) == from.file->name;
  Class& klass = is_own ? from : load_type(thread, *from.loader, descriptor);
  if (check_access) check_class_access(thread, from, klass);
  return klass;
}

Object* make_method_type(Thread& thread, Class& from, std::string_view descriptor, bool check_access) {
  const classfile::MethodDescriptor parts = classfile::split_method_descriptor(descriptor);
  Array* parameters = new_array(thread, *kClassClass, static_cast<int32_t>(parts.parameters.size()));
  for (size_t i = 0; i < parts.parameters.size(); ++i) {
    Object* mirror = load_type_for(thread, from, parts.parameters[i], check_access).mirror;
    store_reference(parameters->data<Object*>()[i], mirror);
  }
  return kFindMethodType.call<Object*>(thread, load_type_for(thread, from, parts.result, check_access).mirror,
                                       parameters);
}

struct Bootstrap {
  Object* method;
  Array* arguments;
};

Bootstrap resolve_bootstrap(Thread& thread, Edition& from, const classfile::DynamicRef& site) {
  // A dynamic constant may be its own argument.
  check_native_stack(thread);
  const classfile::BootstrapMethod& bootstrap = from.file->bootstrap_methods[site.bootstrap_index];
  auto* method = resolve_constant(thread, from, bootstrap.method_handle).as<Object*>();
  if (bootstrap.arguments.empty()) return {method, nullptr};
  Array* arguments = new_array(thread, *kObjectClass, static_cast<int32_t>(bootstrap.arguments.size()));
  for (size_t i = 0; i < bootstrap.arguments.size(); ++i) {
    const uint16_t index = bootstrap.arguments[i];
    Object* argument = box(thread, type_of_constant(from.pool(), index), resolve_constant(thread, from, index));
    store_reference(arguments->data<Object*>()[i], argument);
  }
  return {method, arguments};
}

// `link` gets a box for the appendix, and returns the MemberName to call.
template <typename Link>
CallAdapter make_adapter(Thread& thread, const Class& from, std::string_view descriptor, bool has_receiver, Link link) {
  try {
    Array* appendix_box = new_array(thread, *kObjectClass, 1);
    Method& method = method_of_member_name(link(appendix_box));
    Loader& keeper = Loader::keeper_of(from);
    if (method.holder->mortal_loader != nullptr) keeper.keep(method.holder->mortal_loader);
    initialize(thread, *method.holder);
    return {&method, keeper.keep(appendix_box->data<Object*>()[0]), nullptr, has_receiver,
            static_cast<uint16_t>(classfile::call_shape(descriptor).parameter_slots + (has_receiver ? 1 : 0))};
  } catch (const JavaThrow&) {
    return {.error = remember_linkage_error(thread, from)};
  }
}

}  // namespace

Object* method_type_for(Thread& thread, Class& from, std::string_view descriptor) {
  return make_method_type(thread, from, descriptor, false);
}

Object* resolve_method_type(Thread& thread, Class& from, std::string_view descriptor) {
  return make_method_type(thread, from, descriptor, true);
}

CallAdapter link_dynamic_call(Thread& thread, Edition& edition, uint16_t index) {
  Class& from = *edition.holder;
  const classfile::DynamicRef site = edition.pool().dynamic(index);
  return make_adapter(thread, from, site.descriptor, false, [&](Array* appendix_box) {
    const Bootstrap bootstrap = resolve_bootstrap(thread, edition, site);
    return jdk::link_call_site(thread,
                               {from, index, bootstrap.method, bootstrap.arguments, intern(thread, site.name),
                                resolve_method_type(thread, from, site.descriptor)},
                               appendix_box);
  });
}

CallAdapter link_handle_call(Thread& thread, Class& from, const Method& method, std::string_view descriptor) {
  return make_adapter(thread, from, descriptor, true, [&](Array* appendix_box) {
    constexpr auto kKind = static_cast<int32_t>(classfile::ReferenceKind::InvokeVirtual);
    return kLinkMethod.call<Object*>(thread, from.mirror, kKind, method.holder->mirror, intern(thread, method.name),
                                     resolve_method_type(thread, from, descriptor), appendix_box);
  });
}

Object* link_method_handle(Thread& thread, Edition& edition, uint16_t index) {
  Class& from = *edition.holder;
  const classfile::MethodHandleRef handle = edition.pool().method_handle(index);
  const classfile::MemberRef member = edition.pool().member(handle.member_index);
  Class& holder = resolve_class(thread, edition, member.class_index);
  // Java resolves the member again, but would report a failure as an IllegalAccessError.
  Object* type = nullptr;
  if (member.descriptor.starts_with('(')) {
    type = resolve_method_type(thread, from, member.descriptor);
    check_kind_of_method(thread, resolve_method(thread, edition, handle.member_index), handle.kind);
  } else {
    type = load_type_for(thread, from, member.descriptor, true).mirror;
    resolve_field(thread, nullptr, holder, member.name, member.descriptor);
  }
  return kLinkMethodHandle.call<Object*>(thread, from.mirror, static_cast<int32_t>(handle.kind), holder.mirror,
                                         intern(thread, member.name), type);
}

Object* link_dynamic_constant(Thread& thread, Edition& edition, uint16_t index) {
  Class& from = *edition.holder;
  const classfile::DynamicRef site = edition.pool().dynamic(index);
  const Bootstrap bootstrap = resolve_bootstrap(thread, edition, site);
  return jdk::link_constant(thread, {from, index, bootstrap.method, bootstrap.arguments, intern(thread, site.name),
                                     load_type_for(thread, from, site.descriptor, true).mirror});
}

}  // namespace craton::vm
