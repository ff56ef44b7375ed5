#pragma once

#include <atomic>
#include <string_view>

#include "vm/heap/heap.hpp"
#include "vm/runtime/calls.hpp"

// Boot classes and members that the VM itself uses, found by name on first use. Declare them at namespace scope:
//
//   constinit const KnownField<Object*> kThreadName{"java/lang/Thread", "name"};
//
// A missing one is a FatalError. Never cache such things in a function-local static instead: a thread that waits for
// its guard cannot be stopped for a collection.
namespace craton::vm {

class KnownClass {
 public:
  constexpr explicit KnownClass(std::string_view name) : name_(name) {}

  // Loaded, but not necessarily initialised.
  Class& operator*() const {
    Class* klass = class_.load(std::memory_order_acquire);
    return klass != nullptr ? *klass : find();
  }
  Class* operator->() const { return &**this; }

  Class& initialized(Thread& thread) const {
    initialize(thread, **this);
    return **this;
  }
  // An instance on which no constructor has run.
  Object* allocate(Thread& thread) const { return allocate_object(thread, initialized(thread)); }

 private:
  Class& find() const;

  std::string_view name_;
  mutable std::atomic<Class*> class_ = nullptr;
};

template <typename M>
class KnownMember {
 public:
  constexpr KnownMember(std::string_view class_name, std::string_view name, std::string_view descriptor = {})
      : class_(class_name), name_(name), descriptor_(descriptor) {}

  M& operator*() const {
    M* member = member_.load(std::memory_order_acquire);
    return member != nullptr ? *member : find();
  }
  M* operator->() const { return &**this; }

 private:
  M& find() const;

  KnownClass class_;
  std::string_view name_;
  std::string_view descriptor_;
  mutable std::atomic<M*> member_ = nullptr;
};

// T is the field's exact width: Object* or Array*, bool, int8_t, char16_t, int16_t, int32_t, int64_t, float, double.
// For a static field, pass null as the object.
template <typename T>
class KnownField : public KnownMember<Field> {
 public:
  using KnownMember::KnownMember;

  T get(Object* object) const { return std::atomic_ref(place(object)).load(std::memory_order_acquire); }
  void set(Object* object, T value) const {
    if constexpr (std::is_pointer_v<T>) {
      store_reference(reinterpret_cast<Object*&>(place(object)), value);
    } else {
      std::atomic_ref(place(object)).store(value, std::memory_order_release);
    }
  }

 private:
  T& place(Object* object) const { return *static_cast<T*>((*this)->address(object)); }
};

// Arguments are typed as for `call`. Each of these initialises the class first.
class KnownMethod : public KnownMember<Method> {
 public:
  using KnownMember::KnownMember;

  template <typename R = void, typename... Args>
  R call(Thread& thread, Args... args) const {
    initialize(thread, *(*this)->holder);
    return vm::call<R>(thread, **this, args...);
  }
  template <typename R = void, typename... Args>
  R call_virtual(Thread& thread, Object* receiver, Args... args) const {
    return vm::call_virtual<R>(thread, **this, receiver, args...);
  }
  // For a constructor: allocates an instance and runs it.
  template <typename... Args>
  Object* construct(Thread& thread, Args... args) const {
    initialize(thread, *(*this)->holder);
    Object* object = allocate_object(thread, *(*this)->holder);
    vm::call(thread, **this, object, args...);
    return object;
  }
};

// The first use of one may load a class, which a leaf must not, nor a thread that has stopped the world.
template <typename... Known>
void find_now(const Known&... known) {
  (static_cast<void>(*known), ...);
}

inline constinit const KnownClass kObjectClass{"java/lang/Object"};
inline constinit const KnownClass kClassClass{"java/lang/Class"};
inline constinit const KnownClass kStringClass{"java/lang/String"};
inline constinit const KnownClass kThrowableClass{"java/lang/Throwable"};

inline bool has_boot_loader(const Class& klass) { return klass.loader == kObjectClass->loader; }

}  // namespace craton::vm
