#include <fmt/core.h>

#include <algorithm>

#include "classfile/modified_utf8.hpp"
#include "support/output.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/releases.hpp"
#include "vm/loader/arrays.hpp"
#include "vm/loader/class_builder.hpp"
#include "vm/loader/constraints.hpp"
#include "vm/loader/loader.hpp"
#include "vm/loader/modules.hpp"
#include "vm/loader/resolution.hpp"
#include "vm/runtime/agent_hook.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/runtime/low_memory.hpp"
#include "vm/runtime/options.hpp"
#include "vm/runtime/thread.hpp"

// Deriving classes (JVMS 5.3.3 and 5.3.5).
namespace craton::vm {
namespace {

constinit const KnownClass kClassLoader{"java/lang/ClassLoader"};
constinit const KnownClass kCloneable{"java/lang/Cloneable"};
constinit const KnownClass kSerializable{"java/io/Serializable"};

constexpr std::string_view kIncompatible = "java/lang/IncompatibleClassChangeError";
constexpr std::string_view kNoDefinition = "java/lang/NoClassDefFoundError";
constexpr std::string_view kPrimitiveLetters = "ZBCSIJFDV";

std::array<Class*, kPrimitiveLetters.size()> primitives;
bool mirrors_can_be_made = false;

// The definitions that this thread is in the middle of, to detect a class that is its own ancestor.
class Placeholder {
 public:
  Placeholder(const Loader& loader, std::string_view name) : loader_(loader), name_(name), outer_(innermost) {
    innermost = this;
  }
  Placeholder(const Placeholder&) = delete;
  Placeholder& operator=(const Placeholder&) = delete;
  ~Placeholder() { innermost = outer_; }

  static bool includes(const Loader& loader, std::string_view name) {
    for (const Placeholder* step = innermost; step != nullptr; step = step->outer_) {
      if (&step->loader_ == &loader && step->name_ == name) return true;
    }
    return false;
  }

 private:
  static inline thread_local const Placeholder* innermost = nullptr;
  const Loader& loader_;
  std::string_view name_;
  const Placeholder* outer_;
};

// The class must be adopted before the next allocation: until then nothing keeps its mirror alive.
void publish(Thread& thread, Class& klass, Loader& keeper, Object* class_data = nullptr) {
  klass.mortal_loader = keeper.mortal_object();
  if (mirrors_can_be_made) create_mirror(thread, klass, class_data);
  keeper.adopt(klass);
}

// Its object is an instance of ClassLoader that Java never sees, since the collector knows what those hold.
void publish_alone(Thread& thread, Class& klass, Object* class_data) {
  const GlobalRoot object(allocate_object(thread, *kClassLoader));
  publish(thread, klass, Loader::of(object.get()), class_data);
}

std::unique_ptr<classfile::ClassFile> parse(Thread& thread, Loader& loader, Definition& definition,
                                            bool is_transformed) {
  const classfile::ParseOptions parse_options{
      .name = definition.name.empty() ? "<Unknown>" : definition.name,
      .newest_major_version = jdk::newest_class_version(),
      .enable_preview = options().enable_preview,
      .trusted = loader.is_boot() && !is_transformed && (definition.source.starts_with("jrt:") || definition.hidden),
  };
  auto file = classfile::parse_class(std::move(definition.bytes), parse_options);
  if (!file) {
    using Kind = classfile::FormatError::Kind;
    std::string_view error = "java/lang/ClassFormatError";
    if (file.error().kind == Kind::UnsupportedVersion) error = "java/lang/UnsupportedClassVersionError";
    if (file.error().kind == Kind::ModuleDescriptor) error = kNoDefinition;
    if (const uint16_t version = file.error().newer_version) jdk::warn_of_newer_class(parse_options.name, version);
    throw_new(thread, error, file.error().message);
  }
  const std::string_view name = (*file)->name;
  if (!definition.hidden && !definition.name.empty() && name != definition.name) {
    throw_new(thread, kNoDefinition, fmt::format("{} (wrong name: {})", definition.name, name));
  }
  if (!loader.is_privileged() && name.starts_with("java/")) {
    throw_new(thread, "java/lang/SecurityException",
              "Prohibited package name: " + classfile::binary_name(classfile::package_of(name)));
  }
  return std::move(*file);
}

bool permits(Class& sealed, Class& klass) {
  if (sealed.module != klass.module || (!klass.is(classfile::kPublic) && !same_runtime_package(sealed, klass)))
    return false;
  return std::ranges::any_of(*sealed.file->permitted_subclasses,
                             [&](uint16_t index) { return sealed.pool().class_name(index) == klass.name; });
}

Class& load_supertype(Thread& thread, Class& klass, std::string_view name, bool as_interface) {
  if (Placeholder::includes(*klass.loader, name) && klass.loader->find_loaded(name) == nullptr) {
    throw_new(thread, "java/lang/ClassCircularityError", name);
  }
  check_native_stack(thread);
  Class& supertype = load_class(thread, *klass.loader, name);
  auto refuse = [&](fmt::format_string<std::string, std::string> complaint) {
    throw_new(thread, kIncompatible, fmt::format(complaint, klass.java_name(), supertype.java_name()));
  };
  if (supertype.is_interface() && !as_interface) refuse("class {} has interface {} as super class");
  if (!supertype.is_interface() && as_interface)
    refuse("class {} can not implement {}, because it is not an interface");
  if (supertype.is(classfile::kFinal)) refuse("class {} cannot inherit from final class {}");
  if (supertype.file->permitted_subclasses && !permits(supertype, klass)) {
    const char* relation = klass.is_interface() ? "extend sealed interface" : "implement sealed interface";
    if (!as_interface) relation = "inherit from sealed class";
    throw_new(thread, kIncompatible,
              jdk::unpermitted_subclass_message(klass.java_name(), relation, supertype.java_name()));
  }
  check_class_access(thread, klass, supertype);
  return supertype;
}

// Reflection generates its accessors in loaders of this class, which no other code can instantiate.
bool holds_generated_accessors(const Loader& loader) {
  if (loader.is_boot()) return false;
  const Class& klass = loader.object()->klass();
  return klass.loader->is_boot() && klass.name == "jdk/internal/reflect/DelegatingClassLoader";
}

bool is_jdk_module(const Module& module) {
  return module.location.starts_with("jrt:/java.") || module.location.starts_with("jrt:/jdk.");
}

// Roughly, with its translations and a share of its loader's.
size_t size_of_records(const Definition& definition) { return 2048 + 5 * definition.bytes.size(); }

Class& derive(Thread& thread, Loader& loader, Definition definition) {
  if (loader.mortal_object() != nullptr || definition.dies_alone) charge_to_budget(size_of_records(definition));
  AgentHook* const agents = agent_hook;
  const bool is_transformed = agents != nullptr && !definition.hidden && agents->transform(thread, loader, definition);
  std::unique_ptr<classfile::ClassFile> file = parse(thread, loader, definition, is_transformed);
  if (is_transformed) let_read_agents(thread, module_for(loader, classfile::package_of(file->name)));

  Class& klass = new_low<Class>();
  klass.name = definition.hidden && !definition.name.empty() ? definition.name : file->name;
  if (definition.hidden) klass.name += fmt::format("+0x{:016x}", reinterpret_cast<uintptr_t>(&klass));
  klass.access = file->access;
  klass.file = file.get();
  klass.first_edition.holder = &klass;
  klass.first_edition.file = std::move(file);
  klass.first_edition.untransformed = std::move(definition.untransformed);
  klass.loader = &loader;
  klass.module = &module_for(loader, classfile::package_of(klass.name));
  klass.is_hidden = definition.hidden;
  klass.skips_checks = holds_generated_accessors(loader);
  klass.is_jdk = loader.is_boot() || klass.skips_checks || is_jdk_module(*klass.module);
  if (definition.hidden) klass.nest_host = definition.nest_host != nullptr ? definition.nest_host : &klass;
  {
    const Placeholder placeholder(loader, klass.name);
    for (const std::string_view name : klass.file->interfaces) {
      klass.interfaces.push_back(&load_supertype(thread, klass, name, true));
    }
    if (!klass.file->super_name.empty()) klass.super = &load_supertype(thread, klass, klass.file->super_name, false);
  }
  build_class(thread, klass, loader.is_privileged() || definition.vm_annotations);
  if (definition.hidden_frames) {
    for (Method& method : klass.methods) method.is_hidden = true;
  }
  klass.protection_domain = definition.protection_domain;
  definition.dies_alone ? publish_alone(thread, klass, definition.class_data)
                        : publish(thread, klass, loader, definition.class_data);
  if (definition.nest_host != nullptr && definition.nest_host->is_hidden) {
    Loader::keeper_of(klass).keep(definition.nest_host->mortal_loader);
  }
  if (options().verbose_class) {
    print_message(stdout, "[class,load] {} source: {}\n", classfile::to_standard_utf8(klass.java_name()),
                  definition.source);
  }
  return klass;
}

Class& announce(Thread& thread, Class& klass) {
  if (AgentHook* const agents = agent_hook) agents->class_loaded(thread, klass);
  return klass;
}

}  // namespace

Class& define_class(Thread& thread, Loader& loader, Definition definition) {
  Class& klass = derive(thread, loader, std::move(definition));
  if (klass.is_hidden || &record_within_constraints(thread, loader, klass) == &klass) return announce(thread, klass);
  throw_new(thread, "java/lang/LinkageError",
            fmt::format("loader {} attempted duplicate {} definition for {}. ({})", loader.describe(),
                        kind_of_class(klass), klass.java_name(), describe_with_parent(klass)));
}

Class& define_boot_class(Thread& thread, Definition definition) {
  Class& klass = derive(thread, Loader::boot(), std::move(definition));
  Class& first = record_within_constraints(thread, Loader::boot(), klass);
  return &first == &klass ? announce(thread, klass) : first;
}

Class& primitive_class(Type type) {
  return *primitives[std::ranges::find(kPrimitiveLetters, static_cast<char>(type)) - kPrimitiveLetters.begin()];
}

Class& array_class_of(Thread& thread, Class& component) {
  Class* known = component.array_class.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  Class& fresh = build_array_class(component, *kObjectClass, {&*kCloneable, &*kSerializable});
  publish(thread, fresh, Loader::keeper_of(component));
  return component.array_class.compare_exchange_strong(known, &fresh) ? fresh : *known;
}

Array* new_array(Thread& thread, Class& component, int32_t length) {
  return allocate_array(thread, array_class_of(thread, component), length);
}

Array* new_array(Thread& thread, Type primitive, int32_t length) {
  return new_array(thread, primitive_class(primitive), length);
}

void bootstrap_classes(Thread& thread) {
  for (size_t i = 0; i < primitives.size(); ++i) {
    primitives[i] = &build_primitive_class(static_cast<Type>(kPrimitiveLetters[i]));
    publish(thread, *primitives[i], Loader::boot());
  }
  static_cast<void>(*kClassClass);
  mirrors_can_be_made = true;
  for (Class* klass : loaded_classes()) create_mirror(thread, *klass, nullptr);
}

}  // namespace craton::vm
