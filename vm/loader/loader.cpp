#include "vm/loader/loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "classfile/class_path.hpp"
#include "vm/jdk/installation.hpp"
#include "vm/jdk/known.hpp"
#include "vm/jdk/strings.hpp"
#include "vm/loader/constraints.hpp"
#include "vm/loader/modules.hpp"
#include "vm/runtime/exceptions.hpp"
#include "vm/sync/monitor.hpp"

namespace craton::vm {
namespace {

constexpr std::string_view kClassLoader = "java/lang/ClassLoader";
constinit const KnownField<Object*> kNameAndId{kClassLoader, "nameAndId"};
constinit const KnownField<Object*> kParallelLocks{kClassLoader, "parallelLockMap"};
constinit const KnownMethod kLoadClass{kClassLoader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;"};
constexpr std::string_view kClassNotFound = "java/lang/ClassNotFoundException";

std::mutex creation_mutex;
auto& java_loaders = *new std::vector<Loader*>;  // Those that are alive.
Loader* unloaded_loaders = nullptr;              // These two have yet to be freed.
Loader* condemned_loaders = nullptr;
std::atomic<size_t> unloaded_classes = 0;
std::atomic<Loader*> system_loader = nullptr;
std::mutex boot_path_mutex;
auto& appended_boot_path = *new classfile::ClassPath;
std::span<const BuiltInClass> built_in_classes;

std::optional<Definition> read_boot_class(Thread& thread, std::string_view name, std::string& source) {
  const Module& module = module_for(Loader::boot(), classfile::package_of(name));
  if (module.is_named()) {
    source = "jrt:/" + module.name;
    if (auto bytes = jdk::read_image_class(module.name, name)) return Definition{std::move(*bytes), name, source};
    const auto own = std::ranges::find(built_in_classes, name, &BuiltInClass::name);
    if (own == built_in_classes.end()) return std::nullopt;
    return Definition{
        .bytes = {own->bytes.begin(), own->bytes.end()}, .name = name, .source = source, .hidden_frames = true};
  }
  std::unique_lock lock(boot_path_mutex);
  auto found = appended_boot_path.find(name);
  lock.unlock();
  if (!found) throw_new(thread, "java/lang/NoClassDefFoundError", fmt::format("{}: {}", name, found.error().message));
  if (!*found) return std::nullopt;
  source = (*found)->source;
  return Definition{std::move((*found)->bytes), name, source};
}

Class* ask_java_loader(Thread& thread, Loader& loader, std::string_view name) {
  std::optional<MonitorLock> lock;
  if (kParallelLocks.get(loader.object()) == nullptr) lock.emplace(thread, loader.object());
  if (Class* loaded = loader.find_loaded(name)) return loaded;
  auto* mirror =
      kLoadClass.call_virtual<Object*>(thread, loader.object(), new_string(thread, classfile::binary_name(name)));
  if (mirror == nullptr || Class::of_mirror(mirror).name != name) return nullptr;
  return &record_within_constraints(thread, loader, Class::of_mirror(mirror));
}

// Null, or the loader's ClassNotFoundException, if there is none.
Class* look_for(Thread& thread, Loader& loader, std::string_view name);

// The name may come from Class.forName, so it may be anything.
Class* look_for_array(Thread& thread, Loader& loader, std::string_view name) {
  constexpr size_t kMaxDimensions = 255;
  const size_t dimensions = name.find_first_not_of('[');
  if (dimensions > kMaxDimensions) return nullptr;
  const std::string_view element = name.substr(dimensions);
  Class* klass = nullptr;
  if (element.size() == 1 && std::string_view("ZBCSIJFD").find(element[0]) != std::string_view::npos) {
    klass = &primitive_class(classfile::type_of(element));
  } else if (element.size() > 2 && element.starts_with('L') && element.ends_with(';') && element[1] != '[') {
    klass = look_for(thread, loader, element.substr(1, element.size() - 2));
  }
  for (size_t i = 0; klass != nullptr && i < dimensions; ++i) klass = &array_class_of(thread, *klass);
  return klass;
}

Class* look_for(Thread& thread, Loader& loader, std::string_view name) {
  if (name.starts_with('[')) return look_for_array(thread, loader, name);
  if (Class* loaded = loader.find_loaded(name)) return loaded;
  if (!loader.is_boot()) return ask_java_loader(thread, loader, name);
  std::string source;
  std::optional<Definition> definition = read_boot_class(thread, name, source);
  return definition ? &define_boot_class(thread, std::move(*definition)) : nullptr;
}

}  // namespace

Loader::Loader(Object* object) : object_(object) {
  const auto is_builtin = [&](std::string_view kind) {
    if (object == nullptr) return true;
    const Class& klass = object->klass();
    return klass.loader->is_boot() && klass.name == fmt::format("jdk/internal/loader/ClassLoaders${}ClassLoader", kind);
  };
  is_privileged_ = is_builtin("Platform");
  is_permanent_ = is_privileged_ || is_builtin("App");  // Static fields of the JDK hold them.
}

Loader& Loader::boot() {
  static auto* const loader = new Loader(nullptr);
  return *loader;
}

Loader& Loader::of(Object* class_loader) {
  if (class_loader == nullptr) return boot();
  const std::scoped_lock lock(creation_mutex);
  const std::atomic_ref record(class_loader->native_record<Loader>());
  if (record == nullptr) record = java_loaders.emplace_back(new Loader(class_loader));
  return *record;
}

Loader& Loader::keeper_of(const Class& klass) {
  const bool has_own = klass.mortal_loader != klass.loader->mortal_object() && !klass.loader->is_unloaded();
  return has_own ? *klass.mortal_loader->native_record<Loader>() : *klass.loader;
}

Loader& Loader::system() {
  Loader* loader = system_loader;
  return loader != nullptr ? *loader : boot();
}

void Loader::set_system(Loader& loader) { system_loader = &loader; }

std::string Loader::describe() const {
  if (is_boot()) return "'bootstrap'";
  Object* name = kNameAndId.get(object_);
  return name != nullptr ? to_modified_utf8(name) : object_->klass().java_name();
}

Class* Loader::find_loaded(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = classes_.find(name);
  return found != classes_.end() ? found->second : nullptr;
}

Class& Loader::record(Class& klass) {
  const std::scoped_lock lock(mutex_);
  return *classes_.try_emplace(klass.name, &klass).first->second;
}

Object* Loader::keep(Object* object) {
  const std::scoped_lock lock(mutex_);
  return kept_.emplace_back(object);
}

void Loader::retain(std::span<Object* const> objects) {
  const std::scoped_lock lock(mutex_);
  for (Object* object : objects) ++retained_[object];
}

void Loader::release(std::span<Object* const> objects) {
  const std::scoped_lock lock(mutex_);
  for (Object* object : objects) {
    if (const auto found = retained_.find(object); found != retained_.end() && --found->second == 0)
      retained_.erase(found);
  }
}

void Loader::adopt(Class& klass) {
  const std::scoped_lock lock(mutex_);
  defined_.push_back(&klass);
}

void Loader::visit_roots(const std::function<void(Object*)>& visit) const {
  const std::scoped_lock lock(mutex_);
  std::ranges::for_each(kept_, std::ref(visit));
  for (const auto& [object, count] : retained_) visit(object);
  for (const Class* klass : defined_) {
    visit(klass->mirror);
    visit(klass->protection_domain);
    visit(load_shared(klass->signers));
    visit(load_shared(klass->initialization_error));
    for (Object* const& field : klass->static_references) visit(load_shared(field));
  }
  if (is_boot()) return;
  for (const auto& [name, klass] : classes_) visit(klass->mortal_loader);
}

void Loader::visit_roots_of_living(bool (*is_dead)(Object*), const std::function<void(Object*)>& visit) {
  const std::scoped_lock lock(creation_mutex);
  for (const Loader* loader : java_loaders) {
    if (!is_dead(loader->object_)) loader->visit_roots(visit);
  }
}

void Loader::for_each_living_class(const std::function<void(const Class&)>& visit) {
  for (const Class* klass : boot().defined_) visit(*klass);
  for (const Loader* loader : java_loaders) {
    for (const Class* klass : loader->defined_) visit(*klass);
  }
}

void Loader::unload_dead(bool (*is_dead)(Object*)) {
  const std::scoped_lock lock(creation_mutex);
  std::erase_if(java_loaders, [&](Loader* loader) {
    if (!is_dead(loader->object_)) return false;
    const std::scoped_lock own_lock(loader->mutex_);
    loader->state_ = State::Unloaded;
    for (Class* klass : loader->defined_) {
      if (klass->loader != loader) klass->loader = loader;
    }
    unloaded_classes +=
        std::ranges::count_if(loader->defined_, [](const Class* klass) { return klass->file != nullptr; });
    std::exchange(loader->classes_, {});
    std::exchange(loader->kept_, {});
    std::exchange(loader->retained_, {});
    loader->next_unloaded_ = std::exchange(unloaded_loaders, loader);
    return true;
  });
}

// No record points to one that died before it, so they can go in the order of their deaths.
bool Loader::condemn_unloaded() {
  if (condemned_loaders != nullptr) return true;
  condemned_loaders = std::exchange(unloaded_loaders, nullptr);
  for (Loader* loader = condemned_loaders; loader != nullptr; loader = loader->next_unloaded_) {
    loader->state_ = State::Condemned;
  }
  return condemned_loaders != nullptr;
}

void Loader::free_condemned(void (*strip)(Class&, Loader&)) {
  static Loader* const staying = condemned_loaders;
  while (Loader* const loader = condemned_loaders) {
    condemned_loaders = loader->next_unloaded_;
    for (Class* klass : std::exchange(loader->defined_, {})) strip(*klass, *staying);
    if (loader != staying) delete loader;
  }
}

size_t unloaded_class_count() { return unloaded_classes; }

std::vector<Class*> loaded_classes() {
  std::vector<Class*> classes;
  const auto add = [&](const Loader* loader) {
    const std::scoped_lock lock(loader->mutex_);
    classes.insert(classes.end(), loader->defined_.begin(), loader->defined_.end());
  };
  add(&Loader::boot());
  const std::scoped_lock lock(creation_mutex);
  std::ranges::for_each(java_loaders, add);
  return classes;
}

Result<void> append_to_boot_class_path(const std::string& path) {
  const std::scoped_lock lock(boot_path_mutex);
  return appended_boot_path.append(path);
}

void set_built_in_classes(std::span<const BuiltInClass> classes) { built_in_classes = classes; }

std::string boot_class_source(Thread& thread, std::string_view name) {
  std::string source;
  return read_boot_class(thread, name, source) ? source : "";
}

Class& load_class(Thread& thread, Loader& loader, std::string_view name) {
  Object* cause = nullptr;
  try {
    if (Class* klass = look_for(thread, loader, name)) return *klass;
  } catch (const JavaThrow&) {
    cause = take_exception(thread);
    // Loading it here would fail as well in a full heap, and so on down the stack.
    const Class* const not_found = Loader::boot().find_loaded(kClassNotFound);
    if (not_found == nullptr || !is_instance(cause, *not_found)) throw_object(thread, cause);
  }
  throw_new(thread, "java/lang/NoClassDefFoundError", name, cause);
}

Class& find_class(Thread& thread, Loader& loader, std::string_view name) {
  if (Class* klass = look_for(thread, loader, name)) return *klass;
  throw_new(thread, kClassNotFound, name);
}

Class* find_boot_class(Thread& thread, std::string_view name) { return look_for(thread, Loader::boot(), name); }

Class* find_known_class(std::string_view name) {
  Class* loaded = Loader::boot().find_loaded(name);
  return loaded != nullptr ? loaded : find_boot_class(*Thread::current(), name);
}

Class& load_type(Thread& thread, Loader& loader, std::string_view descriptor) {
  if (descriptor.size() == 1) return primitive_class(classfile::type_of(descriptor));
  return load_class(thread, loader, descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor);
}

}  // namespace craton::vm
