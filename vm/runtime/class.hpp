#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/class_file.hpp"
#include "classfile/descriptor.hpp"
#include "vm/runtime/alignment.hpp"
#include "vm/runtime/hooks.hpp"
#include "vm/runtime/object.hpp"

// The run-time form of classes and their members, which last as long as their loader. Names are in modified UTF-8.
namespace craton::vm {

using classfile::Type;

class Loader;
class Thread;
struct Edition;
struct Insn;
struct Module;
struct Translation;

struct Member {
  Class* holder = nullptr;
  std::string_view name;
  std::string_view descriptor;
  uint16_t access = 0;
  uint16_t index = 0;  // In the holder's fields or methods, and in its class file's.

  bool is(uint16_t flags) const { return (access & flags) != 0; }
  bool is_static() const { return is(classfile::kStatic); }
};

struct Field : Member {
  Type type = Type::Void;
  // From the start of an instance. For a static field, from the holder's mirror, though it lies outside that object.
  int64_t offset = 0;
  void* static_address = nullptr;

  void* address(Object* instance) const { return is_static() ? static_address : &instance->at<std::byte>(offset); }
  const classfile::FieldInfo& info() const;
  // Whether reflection and method handles must refuse to write it.
  bool is_trusted_final() const;
};

// Reads and writes a field or an element of the given type, widening to and narrowing from a Slot.
Slot load_value(Type type, const void* address);
void store_value(Type type, void* address, Slot value);

// A method that the VM implements itself. It runs as Java code does, with no transition; `arguments` starts with the
// receiver, if there is one.
using Builtin = Slot (*)(Thread& thread, Slot* arguments);

struct Method : Member {
  // What a call needs first. `entry` is null until the first call, and stays so for a method without bytecode.
  std::atomic<const Insn*> entry = nullptr;
  uint16_t argument_slots = 0;  // With the receiver.
  uint16_t local_slots = 0;
  uint32_t frame_slots = 0;
  // What compiled code calls; see compiled/abi.hpp.
  std::atomic<void*> compiled = hooks.call_interpreter;

  // How a method with no `entry` runs.
  enum class Kind : uint8_t {
    Unprepared,
    Bytecode,
    Builtin,
    Jni,
    InvokeBasic,
    LinkToDirect,
    LinkToDispatched,
  };
  std::atomic<Kind> kind = Kind::Unprepared;
  Type result = Type::Void;
  bool is_caller_sensitive = false;
  bool is_lambda_form = false;
  bool is_hidden = false;                   // Left out of stack traces.
  std::atomic<bool> is_overridden = false;  // By any class that has been loaded. See change_fact.
  int32_t vtable_index = -1;                // -1 for static and private methods, constructors, and in an interface.

  Builtin builtin = nullptr;
  std::atomic<Translation*> translation = nullptr;
  std::atomic<void*> native_function = nullptr;  // These two belong to vm/jni.
  std::atomic<void*> native_call_plan = nullptr;
  Edition* edition = nullptr;  // The one that `info` lies in.
  const classfile::MethodInfo* info = nullptr;
  // A record never changes its code, so frames, compiled code and kernels may go on using it. A redefinition gives the
  // declared method another record to pass its calls on to, and takes its `entry` away.
  std::atomic<Method*> replacement = nullptr;

  const classfile::ClassFile& file() const;
  const classfile::ConstantPool& pool() const { return file().pool; }
  bool is_replacement() const;
  // The record that names resolve to, and the one that a call runs now.
  Method& declared() const;
  Method& current() const;
  bool is_obsolete() const { return &current() != this; }
  // The latest edition that has this very code, whose lines and names of locals may have moved.
  const Edition& latest_source() const;

  bool is_constructor() const { return name == "<init>"; }
  // As in "void java.lang.Thread.sleep(long)", for messages.
  std::string pretty_name() const;
};

// An empty class name is left out.
std::string pretty_method_name(std::string_view class_name, std::string_view name, std::string_view descriptor);

// One class file of a class: the one that it was loaded from, or one that an agent has redefined it with. They all
// declare the same members, in the same order, and last as long as the class.
struct Edition {
  Class* holder = nullptr;
  std::unique_ptr<classfile::ClassFile> file;
  std::unique_ptr<std::atomic<void*>[]> resolved_entries;  // By pool index; see loader/resolution.hpp.
  std::span<Method> methods;           // Of a later edition, only those that differ are ever called.
  std::vector<uint8_t> untransformed;  // What a retransformation starts from, unless that is `file`.
  Edition* earlier = nullptr;

  const classfile::ConstantPool& pool() const { return file->pool; }
};

struct PoolEntry {
  const Edition* edition;
  uint16_t index;
};

// One remembered selection of a class's implementation for an interface method.
struct InterfaceDispatch {
  const Method* selector;
  Method* target;
  const InterfaceDispatch* next;
};

// What an instance keeps alive through its native record.
enum class NativeRoots : uint8_t { None, OfLoader, OfContinuation };

enum class ReferenceStrength : uint8_t { Strong, Soft, Weak, Final, Phantom };

struct Class {
  enum class State : uint8_t { Loaded, Linked, Initializing, Initialized, Failed };
  static constexpr size_t kDisplaySize = 8;
  static constexpr size_t kDispatchBuckets = 16;
  static constexpr size_t kInterfaceBuckets = 32;
  static constexpr uint32_t kSharedBucket = 1;

  // The superclasses by depth, this class included, so that most subtype tests are one comparison.
  std::array<const Class*, kDisplaySize> display{};
  uint8_t display_index = kDisplaySize;  // kDisplaySize for interfaces, arrays and very deep classes.
  std::atomic<State> state = State::Loaded;
  Type type = Type::Reference;     // Something else only for the primitive classes and void.
  Type element_type = Type::Void;  // Void unless this is an array class.
  uint8_t element_shift = 0;
  ReferenceStrength strength = ReferenceStrength::Strong;
  bool has_finalizer = false;
  NativeRoots native_roots = NativeRoots::None;
  uint32_t instance_size = 0;
  uint16_t access = 0;  // From the class file, not from InnerClasses.
  bool is_hidden = false;
  bool is_jdk = false;           // Part of the class library: neither verified nor offloaded.
  bool skips_checks = false;     // A generated reflection accessor: neither verified nor access-checked.
  uint8_t interface_bucket = 0;  // Of an interface: its place in the next table of each class that has it.
  enum class Answer : uint8_t { Unknown, No, Yes };
  std::atomic<Answer> rewrites_static_finals = Answer::Unknown;  // See loader/redefinition.hpp.
  // For each bucket: 0, the address of the one interface of this class that lies there, or kSharedBucket for several.
  std::array<uint32_t, kInterfaceBuckets> interface_table{};
  std::vector<Method*> vtable;
  Method* const* vtable_entries = nullptr;  // Its data, for compiled code.
  std::array<std::atomic<const InterfaceDispatch*>, kDispatchBuckets> interface_dispatch{};
  Object* mortal_loader = nullptr;          // Loader::mortal_object, at hand for the collector.
  std::vector<uint32_t> reference_offsets;  // Inherited ones too, but not a Reference's referent.

  // "java/lang/String", "[I" or "int". A hidden class's ends in "+0x...", which Class.getName spells "/0x...".
  std::string name;
  Loader* loader = nullptr;
  Module* module = nullptr;
  Class* super = nullptr;  // Object for an interface or an array.
  Class* component = nullptr;
  std::atomic<Class*> array_class = nullptr;
  std::vector<Class*> interfaces;
  std::vector<Class*> all_interfaces;  // Every direct and indirect one, once.
  std::span<Field> fields;
  std::span<Method> methods;
  const classfile::ClassFile* file = nullptr;  // That of the first edition. Null for arrays and primitives.
  Edition first_edition;
  std::atomic<Edition*> latest_edition = &first_edition;
  std::vector<PoolEntry> later_constants;  // See reflection/constants.hpp.

  // The loader keeps these alive.
  std::span<Object*> static_references;
  Object* mirror = nullptr;
  Object* protection_domain = nullptr;
  Object* signers = nullptr;
  Object* initialization_error = nullptr;

  std::atomic<Class*> nest_host = nullptr;     // See nest_host_of.
  std::atomic<Thread*> initializer = nullptr;  // The thread that runs <clinit> now.

  static Class& of_mirror(Object* mirror) { return *mirror->native_record<Class>(); }

  bool is(uint16_t flags) const { return (access & flags) != 0; }
  bool is_interface() const { return is(classfile::kInterface); }
  bool is_array() const { return component != nullptr; }
  bool is_primitive() const { return type != Type::Reference; }
  bool is_initialized() const { return state.load(std::memory_order_acquire) == State::Initialized; }
  size_t allocation_size() const { return align_up(instance_size, alignof(Object*)); }
  const classfile::ConstantPool& pool() const { return file->pool; }

  // Whether a value of this class can be assigned to `other`.
  bool is_subtype_of(const Class& other) const {
    if (other.display_index < kDisplaySize) return display[other.display_index] == &other;
    return this == &other || is_distant_subtype_of(other);
  }

  // The innermost element class of an array; otherwise this class.
  Class& bottom_class();
  // As Class.getName has it.
  std::string java_name() const;
  std::string descriptor() const;

  // Declared here, not inherited. An empty descriptor matches any.
  Field* declared_field(std::string_view name, std::string_view descriptor = {}) const;
  Method* declared_method(std::string_view name, std::string_view descriptor = {}) const;

 private:
  bool is_distant_subtype_of(const Class& other) const;
};

inline const classfile::ClassFile& Method::file() const { return *edition->file; }

inline bool Method::is_replacement() const { return edition != &holder->first_edition; }

inline Method& Method::declared() const {
  return is_replacement() ? holder->methods[index] : const_cast<Method&>(*this);
}

inline Method& Method::current() const {
  Method* const latest = declared().replacement.load(std::memory_order_acquire);
  return latest != nullptr ? *latest : declared();
}

inline const Edition& Method::latest_source() const { return is_obsolete() ? *edition : *holder->latest_edition; }

// "interface", "abstract class" or "class", for messages.
inline std::string_view kind_of_class(const Class& klass) {
  if (klass.is_interface()) return "interface";
  return klass.is(classfile::kAbstract) ? "abstract class" : "class";
}

inline bool is_instance(const Object* object, const Class& klass) {
  return object != nullptr && object->klass().is_subtype_of(klass);
}

}  // namespace craton::vm
