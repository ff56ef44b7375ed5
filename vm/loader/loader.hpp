#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "support/result.hpp"
#include "vm/runtime/class.hpp"

// Loading and defining classes. Names have slashes, and may name arrays ("[I", "[Ljava/lang/String;").
namespace craton::vm {

// The VM's record of a class loader. The loader's Java object keeps its classes' objects alive, and is itself kept by
// their instances, mirrors and frames. When it dies it is *unloaded*, and its records go with that collection or a
// later one. So C++ code that holds a Class or a Method across an allocation must keep `mortal_loader` alive.
//
// A hidden class that may die before its loader has a record of its own, which loads nothing. Its object is that
// class's `mortal_loader`, and it becomes the class's `loader` only once both are dead.
class Loader {
 public:
  static Loader& boot();
  // Null is the boot loader.
  static Loader& of(Object* class_loader);
  // The record that lives as long as the class does.
  static Loader& keeper_of(const Class& klass);
  // The system class loader; the boot loader until start-up has made one.
  static Loader& system();
  static void set_system(Loader& loader);

  Object* object() const { return object_; }
  bool is_boot() const { return object_ == nullptr; }
  // The boot and platform loaders, whose classes may use the JDK's internal annotations.
  bool is_privileged() const { return is_privileged_; }
  // Its object if it may die; null for the JDK's own three loaders.
  Object* mortal_object() const { return is_permanent_ ? nullptr : object_; }
  bool is_unloaded() const { return state_ != State::Alive; }
  // It is among the unloaded ones that are to be freed next.
  bool is_condemned() const { return state_ == State::Condemned; }
  // As in "'app'" or "com.example.Plugins @1b6d3586", for messages.
  std::string describe() const;

  // A class that this loader has defined, or has been recorded as initiating.
  Class* find_loaded(std::string_view name) const;
  // Records it unless the name is taken, and returns the class that now has the name.
  Class& record(Class& klass);

  // Keeps an object, which may be null, alive for as long as this loader is. Returns it.
  Object* keep(Object* object);
  // The same for the constants of compiled code, until they have been released as often as they were retained.
  void retain(std::span<Object* const> objects);
  void release(std::span<Object* const> objects);
  // Takes a class that is to live as long as it does, and keeps its objects from now on.
  void adopt(Class& klass);

  // Java may be running.
  void visit_roots(const std::function<void(Object*)>& visit) const;
  // For the collector, with the world stopped.
  static void visit_roots_of_living(bool (*is_dead)(Object*), const std::function<void(Object*)>& visit);
  static void for_each_living_class(const std::function<void(const Class&)>& visit);
  static void unload_dead(bool (*is_dead)(Object*));
  // Condemns all that are unloaded, unless earlier ones still wait. False if there are none of either.
  static bool condemn_unloaded();
  // `strip` is given each of their classes, and an unloaded loader whose record stays.
  static void free_condemned(void (*strip)(Class&, Loader&));

 private:
  friend std::vector<Class*> loaded_classes();

  enum class State : uint8_t { Alive, Unloaded, Condemned };

  explicit Loader(Object* object);

  Object* object_;
  bool is_privileged_;
  bool is_permanent_;
  State state_ = State::Alive;
  Loader* next_unloaded_ = nullptr;
  mutable std::mutex mutex_;
  std::unordered_map<std::string_view, Class*> classes_;
  std::vector<Class*> defined_;
  std::vector<Object*> kept_;
  std::unordered_map<Object*, uint32_t> retained_;
};

// As the VM loads for a symbolic reference: a missing class is a NoClassDefFoundError.
Class& load_class(Thread& thread, Loader& loader, std::string_view name);
// As Class.forName loads: a missing class is a ClassNotFoundException.
Class& find_class(Thread& thread, Loader& loader, std::string_view name);
// Null if the boot loader has no such class.
Class* find_boot_class(Thread& thread, std::string_view name);
// The same on the current thread, which need not be attached if the class has been loaded.
Class* find_known_class(std::string_view name);
// For any field descriptor, and "V".
Class& load_type(Thread& thread, Loader& loader, std::string_view descriptor);

Class& primitive_class(Type type);
Class& array_class_of(Thread& thread, Class& component);

struct Definition {
  std::vector<uint8_t> bytes;
  std::string_view name = {};    // If not empty, the file must agree. A hidden class takes it as its name instead.
  std::string_view source = {};  // For -verbose:class.
  std::vector<uint8_t> untransformed = {};  // As in an Edition.
  Object* protection_domain = nullptr;
  Object* class_data = nullptr;
  Class* nest_host = nullptr;  // The nest that a hidden class joins.
  bool hidden = false;
  bool dies_alone = false;      // Of a hidden class: its loader does not keep it.
  bool vm_annotations = false;  // Honour the JDK's internal annotations, whatever the loader.
  bool hidden_frames = false;   // Leave its methods out of stack traces, as a hidden class's are.
};
Class& define_class(Thread& thread, Loader& loader, Definition definition);
// For the boot loader's own search, which holds no lock: of threads that race to define a class, the first wins.
Class& define_boot_class(Thread& thread, Definition definition);
// For -Xbootclasspath/a and for agents. Safe from any thread.
Result<void> append_to_boot_class_path(const std::string& path);
// A class that the boot loader defines, on first use, in one of the JDK's own packages. Its frames are hidden.
struct BuiltInClass {
  std::string_view name;
  std::string_view bytes;
};
// Before any class is loaded. They must outlive the VM.
void set_built_in_classes(std::span<const BuiltInClass> classes);
// Where the boot loader finds a class: its module's URL, or the appended folder or jar. Empty if nowhere.
std::string boot_class_source(Thread& thread, std::string_view name);

// Loads the first classes, which must exist before any can have a mirror, and makes the primitive ones.
void bootstrap_classes(Thread& thread);

// Every class that has not been unloaded, arrays and primitives included.
std::vector<Class*> loaded_classes();
// Of those that came from class files.
size_t unloaded_class_count();

}  // namespace craton::vm
