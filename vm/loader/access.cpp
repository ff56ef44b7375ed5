#include <fmt/core.h>

#include <algorithm>

#include "support/result.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/throwables.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/exceptions.hpp"

// Access control (JVMS 5.4.4).
namespace craton::vm {
namespace {

constexpr std::string_view kIllegalAccess = "java/lang/IllegalAccessError";
constinit const KnownClass kVirtualMachineError{"java/lang/VirtualMachineError"};

// The boot classes were checked when the JDK was built; checking again would load every nest host at start-up.
bool is_trusted(const Class& accessor) { return accessor.skips_checks || accessor.loader->is_boot(); }

// The host that the class's file names, or why that claim fails.
Result<Class*> claimed_nest_host(Thread& thread, Class& klass) {
  if (klass.file == nullptr || klass.file->nest_host == 0) return &klass;
  try {
    Class& host = resolve_class(thread, klass.first_edition, klass.file->nest_host);
    auto refusal = [&](std::string_view reason) {
      return Error{fmt::format("Type {} (loader: {}) is not a nest member of type {} (loader: {}): {}",
                               klass.java_name(), klass.loader->describe(), host.java_name(), host.loader->describe(),
                               reason)};
    };
    auto names_it = [&](uint16_t index) { return host.pool().class_name(index) == klass.name; };
    if (host.file == nullptr) return refusal("host is not an instance class");
    if (!same_runtime_package(host, klass)) return refusal("types are in different packages");
    if (std::ranges::none_of(host.file->nest_members, names_it)) {
      return refusal("current type is not listed as a nest member");
    }
    return &host;
  } catch (const JavaThrow&) {
    Object* error = take_exception(thread);
    if (is_instance(error, *kVirtualMachineError)) throw_object(thread, error);
    return Error{fmt::format("Nest host resolution of {} with host {} failed: {}: {}", klass.java_name(),
                             classfile::binary_name(klass.pool().class_name(klass.file->nest_host)),
                             error->klass().java_name(), message_of(error))};
  }
}

// For the message of a failed private access. Empty if both classes are in the nests that they claim.
std::string describe_broken_nests(Thread& thread, Class& accessor, Class& holder) {
  std::string reasons;
  for (Class* klass : {&accessor, &holder}) {
    if (&nest_host_of(thread, *klass) != klass) continue;
    if (auto host = claimed_nest_host(thread, *klass); !host) {
      reasons += (reasons.empty() ? "" : ", ") + host.error().message;
    }
  }
  return reasons.empty() ? "" : fmt::format(", ({})", reasons);
}

bool can_access(Thread& thread, Class& accessor, Class& named, const Member& member) {
  Class& holder = *member.holder;
  if (member.is(classfile::kPublic) || &accessor == &holder || is_trusted(accessor)) return true;
  if (member.is(classfile::kPrivate)) return &nest_host_of(thread, accessor) == &nest_host_of(thread, holder);
  if (same_runtime_package(accessor, holder)) return true;
  if (named.is_array() && member.name == "clone") return true;
  if (!member.is(classfile::kProtected) || !accessor.is_subtype_of(holder)) return false;
  return member.is_static() || named.is_subtype_of(accessor) || accessor.is_subtype_of(named);
}

}  // namespace

Class& nest_host_of(Thread& thread, Class& klass) {
  if (klass.nest_host == nullptr) {
    const Result<Class*> host = claimed_nest_host(thread, klass);
    klass.nest_host = host ? *host : &klass;
  }
  return *klass.nest_host;
}

bool same_runtime_package(const Class& first, const Class& second) {
  return first.loader == second.loader && classfile::package_of(first.name) == classfile::package_of(second.name);
}

void check_class_access(Thread& thread, Class& accessor, Class& target) {
  Class& element = target.bottom_class();
  if (element.is_primitive() || is_trusted(accessor) || same_runtime_package(accessor, element)) return;
  if (!element.is(classfile::kPublic)) {
    throw_new(thread, kIllegalAccess,
              fmt::format("failed to access class {} from class {} ({})", element.java_name(), accessor.java_name(),
                          describe_origins(element, accessor)));
  }
  const Module& from = *accessor.module;
  const Module& to = *element.module;
  const std::string_view package = classfile::package_of(element.name);
  std::string cause;
  if (!can_read(from, to)) {
    cause = fmt::format("{} does not read {}", from.describe(), to.describe());
  } else if (!is_exported(to, package, from)) {
    cause = fmt::format("{} does not export {} to {}", to.describe(), classfile::binary_name(package), from.describe());
  } else {
    return;
  }
  throw_new(thread, kIllegalAccess,
            fmt::format("class {} (in {}) cannot access class {} (in {}) because {}", accessor.java_name(),
                        from.describe(), element.java_name(), to.describe(), cause));
}

void check_member_access(Thread& thread, Class& accessor, Class& named, const Member& member) {
  if (can_access(thread, accessor, named, member)) return;
  const std::string holder = member.holder->java_name();
  const std::string what = member.descriptor.starts_with('(')
                               ? fmt::format("method '{}'", pretty_method_name(holder, member.name, member.descriptor))
                               : fmt::format("field {}.{}", holder, member.name);
  const bool is_private = member.is(classfile::kPrivate);
  throw_new(thread, kIllegalAccess,
            fmt::format("class {} tried to access {}{}{} ({}){}", accessor.java_name(),
                        member.is(classfile::kProtected) ? "protected " : "", is_private ? "private " : "", what,
                        describe_origins(accessor, *member.holder),
                        is_private ? describe_broken_nests(thread, accessor, *member.holder) : ""));
}

void throw_class_cast(Thread& thread, Class& from, Class& to) {
  throw_new(thread, "java/lang/ClassCastException",
            fmt::format("class {} cannot be cast to class {} ({})", from.java_name(), to.java_name(),
                        describe_origins(from, to)));
}

}  // namespace craton::vm
