#include "vm/loader/modules.hpp"

#include <fmt/core.h>

#include <map>

#include "vm/jdk/installation.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/class_builder.hpp"
#include "vm/loader/loader.hpp"
#include "vm/runtime/exceptions.hpp"

namespace craton::vm {
namespace {

constinit const KnownMethod kTransformedByAgent{"jdk/internal/module/Modules", "transformedByAgent"};
constinit const KnownField<Object*> kModuleName{"java/lang/Module", "name"};
constinit const KnownField<Object*> kModuleLoader{"java/lang/Module", "loader"};
constinit const KnownField<Object*> kUnnamedModule{"java/lang/ClassLoader", "unnamedModule"};

constexpr std::string_view kIllegalArgument = "java/lang/IllegalArgumentException";

struct Package {
  Module* module;
  bool to_all = false;
  bool to_all_unnamed = false;
  std::unordered_set<const Module*> to = {};
};

struct LoaderModules {
  Module unnamed;
  std::map<std::string, Module*> named;
  std::map<std::string, Package, std::less<>> packages;
};

std::mutex mutex;  // For everything here.
auto& by_loader = *new std::unordered_map<const Loader*, LoaderModules>;
std::atomic<bool> java_base_is_defined = false;

Module& java_base() {
  static auto* const module = new Module{nullptr, &Loader::boot(), "java.base", {}, {}, false, false, {}};
  return *module;
}

LoaderModules& modules_of(Loader& loader) {
  LoaderModules& modules = by_loader[&loader];
  modules.unnamed.loader = &loader;
  if (modules.unnamed.object == nullptr && !loader.is_boot())
    modules.unnamed.object = kUnnamedModule.get(loader.object());
  return modules;
}

Package* find_package(Loader& loader, std::string_view name) {
  auto& packages = modules_of(loader).packages;
  const auto found = packages.find(name);
  return found != packages.end() ? &found->second : nullptr;
}

// For classes that were loaded before Java made their module.
void attach(Module& module, Object* object) {
  module.object = module.loader->keep(object);
  object->native_record<Module>() = &module;
  if (!module.loader->is_boot() || (module.is_named() && &module != &java_base())) return;
  for (Class* klass : loaded_classes()) {
    if (klass->module == &module) set_mirror_module(*klass);
  }
}

// Empty if all went well; otherwise nothing has changed.
std::string try_define(Loader& loader, const std::string& name, ModuleDefinition& definition) {
  const std::scoped_lock lock(mutex);
  LoaderModules& modules = modules_of(loader);
  if (modules.named.contains(name)) return fmt::format("Module {} is already defined", name);
  for (const std::string& package : definition.packages) {
    if (const Package* other = find_package(loader, package)) {
      return fmt::format("Package {} for module {} is already in another module, {}, defined to the class loader",
                         classfile::binary_name(package), name, other->module->name);
    }
  }
  Module& module =
      name == java_base().name ? java_base() : *new Module{nullptr, &loader, name, {}, {}, false, false, {}};
  module.version = std::move(definition.version);
  module.location = std::move(definition.location);
  module.is_open = definition.is_open;
  modules.named.emplace(name, &module);
  for (std::string& package : definition.packages) modules.packages.emplace(std::move(package), Package{&module});
  attach(module, definition.object);
  java_base_is_defined = true;  // It is always the first.
  return {};
}

template <typename Change>
void change_exports(Thread& thread, Module& from, std::string_view name, Change change) {
  if (!from.is_named() || from.is_open) return;
  {
    const std::scoped_lock lock(mutex);
    Package* package = find_package(*from.loader, name);
    if (package != nullptr && package->module == &from) return change(*package);
  }
  throw_new(thread, kIllegalArgument, fmt::format("Package {} not found in from_module {}", name, from.name));
}

std::string place_of(const Class& klass) {
  const Module& module = *klass.module;
  return fmt::format("{} of loader {}", module.is_named() ? module.describe() : "unnamed module",
                     module.loader->describe());
}

}  // namespace

std::string Module::describe() const {
  return is_named() ? "module " + name : fmt::format("unnamed module @{:#x}", identity_hash(object));
}

Module& Module::of(Object* module_object) {
  if (Module* named = module_object->native_record<Module>()) return *named;
  Loader& loader = Loader::of(kModuleLoader.get(module_object));
  const std::scoped_lock lock(mutex);
  return modules_of(loader).unnamed;
}

void let_read_agents(Thread& thread, const Module& module) {
  if (module.is_named()) kTransformedByAgent.call(thread, module.object);
}

void define_module(Thread& thread, ModuleDefinition definition) {
  Object* name_object = kModuleName.get(definition.object);
  if (name_object == nullptr) throw_new(thread, kIllegalArgument, "Module name cannot be null");
  const std::string name = to_modified_utf8(name_object);
  Loader& loader = Loader::of(kModuleLoader.get(definition.object));
  if (name == java_base().name && !loader.is_boot()) {
    throw_new(thread, kIllegalArgument, "Class loader must be the boot class loader");
  }
  for (const std::string& package : definition.packages) {
    if (!loader.is_privileged() && (package == "java" || package.starts_with("java/"))) {
      throw_new(thread, kIllegalArgument,
                fmt::format("Class loader (instance of): {} tried to define prohibited package name: {}",
                            loader.object()->klass().java_name(), classfile::binary_name(package)));
    }
  }
  const std::string conflict = try_define(loader, name, definition);
  if (!conflict.empty()) throw_new(thread, "java/lang/IllegalStateException", conflict);
}

void set_boot_unnamed_module(Object* module_object) {
  const std::scoped_lock lock(mutex);
  attach(modules_of(Loader::boot()).unnamed, module_object);
}

void add_reads(Module& from, const Module* to) {
  const std::scoped_lock lock(mutex);
  if (to != nullptr) {
    from.reads.insert(to);
  } else {
    from.reads_all_unnamed = true;
  }
}

void export_to(Thread& thread, Module& from, std::string_view package, const Module& to) {
  change_exports(thread, from, package, [&](Package& exported) { exported.to.insert(&to); });
}

void export_to_all(Thread& thread, Module& from, std::string_view package) {
  change_exports(thread, from, package, [](Package& exported) { exported.to_all = true; });
}

void export_to_all_unnamed(Thread& thread, Module& from, std::string_view package) {
  change_exports(thread, from, package, [](Package& exported) { exported.to_all_unnamed = true; });
}

Module& module_for(Loader& loader, std::string_view package) {
  if (!java_base_is_defined && loader.is_boot() && jdk::image_module_of(package) == java_base().name)
    return java_base();
  const std::scoped_lock lock(mutex);
  const Package* found = find_package(loader, package);
  return found != nullptr ? *found->module : modules_of(loader).unnamed;
}

bool can_read(const Module& from, const Module& to) {
  if (!from.is_named() || &from == &to || &to == &java_base()) return true;
  const std::scoped_lock lock(mutex);
  return from.reads.contains(&to) || (from.reads_all_unnamed && !to.is_named());
}

bool is_exported(const Module& from, std::string_view package, const Module& to) {
  if (!from.is_named() || from.is_open || &from == &to) return true;
  const std::scoped_lock lock(mutex);
  const Package* found = find_package(*from.loader, package);
  return found != nullptr && (found->to_all || (found->to_all_unnamed && !to.is_named()) || found->to.contains(&to));
}

std::string describe_origin(const Class& klass) {
  return fmt::format("{} is in {}", klass.java_name(), place_of(klass));
}

std::string describe_origins(const Class& first, const Class& second) {
  if (first.module != second.module) return describe_origin(first) + "; " + describe_origin(second);
  return fmt::format("{} and {} are in {}", first.java_name(), second.java_name(), place_of(first));
}

bool modules_are_defined() { return java_base_is_defined; }

std::vector<Object*> module_objects() {
  std::vector<Object*> objects;
  const std::scoped_lock lock(mutex);
  for (const auto& [loader, modules] : by_loader) {
    if (loader->is_unloaded()) continue;
    objects.push_back(modules.unnamed.object);
    for (const auto& [name, module] : modules.named) objects.push_back(module->object);
  }
  std::erase(objects, nullptr);
  return objects;
}

void forget_modules_of_unloaded() {
  const auto is_dead = [](const Module* module) { return module->loader->is_condemned(); };
  const std::scoped_lock lock(mutex);
  for (auto& [loader, modules] : by_loader) {
    std::erase_if(modules.unnamed.reads, is_dead);
    for (const auto& [name, module] : modules.named) std::erase_if(module->reads, is_dead);
    for (auto& [name, package] : modules.packages) std::erase_if(package.to, is_dead);
  }
  std::erase_if(by_loader, [](const auto& entry) {
    if (!entry.first->is_condemned()) return false;
    for (const auto& [name, module] : entry.second.named) delete module;
    return true;
  });
}

}  // namespace craton::vm
