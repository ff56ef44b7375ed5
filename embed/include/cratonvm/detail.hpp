#pragma once

// The templates of cratonvm.hpp, and the few untyped functions that they come down to. Not for direct use.

#include <algorithm>
#include <array>
#include <type_traits>
#include <utility>

#include "cratonvm.hpp"

#pragma GCC visibility push(default)
namespace cratonvm {
namespace detail {

// A type's letter in a descriptor.
using Letter = char;
inline constexpr Letter kReference = 'L';
inline constexpr Letter kVoid = 'V';

struct Value {
  Letter type = kVoid;
  float single = 0;  // Not widened here, where the host's mode might flush it to zero.
  int64_t integer = 0;
  double real = 0;
  Object object = {};
};

enum class Target : uint8_t { Instance, Static, Constructor };
using Native = std::function<Value(std::span<const Value> arguments)>;

Value invoke(Target target, const Object& self, std::string_view method, std::span<const Value> arguments);
std::shared_ptr<const Callee> look_up(Target target, const Class& owner, std::string_view method,
                                      std::span<const Letter> parameters, Letter result);
Value invoke(const Callee& callee, std::span<const Value> arguments);
Value read_field(Target target, const Object& self, std::string_view field);
void write_field(Target target, const Object& self, std::string_view field, const Value& value);
void define_native(const Class& owner, std::string_view method, std::span<const Letter> parameters, Native function);

// Widens, boxes or unboxes.
Value convert(const Value& value, Letter type);
Object new_string(std::string_view text);
std::string read_string(const Object& string);
Object new_array(std::string_view element_descriptor, size_t length);
std::span<std::byte> primitive_elements(const Object& array, Letter type);
void fetch_elements(void* elements);
std::vector<Object> read_elements(const Object& array);
void write_elements(const Object& array, std::span<const Value> elements);

inline Value reference(Object object) { return {.type = kReference, .object = std::move(object)}; }
inline Object object_of(const Value& value) {
  return value.type == kReference ? value.object : convert(value, kReference).object;
}

template <typename T>
constexpr Letter letter_of() {
  if (std::is_same_v<T, bool>) return 'Z';
  if (std::is_same_v<T, int8_t> || std::is_same_v<T, uint8_t>) return 'B';
  if (std::is_same_v<T, char16_t>) return 'C';
  if (std::is_same_v<T, int16_t>) return 'S';
  if (std::is_same_v<T, int32_t>) return 'I';
  if (std::is_same_v<T, long> || std::is_same_v<T, long long>) return 'J';
  if (std::is_same_v<T, float>) return 'F';
  if (std::is_same_v<T, double>) return 'D';
  return kReference;
}

template <typename T>
concept Primitive = letter_of<T>() != kReference;

template <typename T>
std::span<T> span_of(const Object& array) {
  const std::span<std::byte> bytes = primitive_elements(array, letter_of<T>());
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// How T crosses to and from Java. An "incomplete type" here means that T is not among those in cratonvm.hpp.
template <typename T>
struct JavaType;

template <typename T>
Value to_java(const T& value) {
  if constexpr (std::is_null_pointer_v<T>) {
    return reference({});
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return reference(new_string(value));
  } else if constexpr (std::is_base_of_v<Object, T>) {
    return reference(value);
  } else {
    return JavaType<T>::to(value);
  }
}

template <typename T>
T from_java([[maybe_unused]] const Value& value) {
  if constexpr (std::is_base_of_v<Object, T>) {
    return T(object_of(value));
  } else if constexpr (!std::is_void_v<T>) {
    return JavaType<T>::from(value);
  }
}

template <Primitive T>
struct JavaType<T> {
  static std::string descriptor() { return {letter_of<T>()}; }
  static Value to(T value) {
    if constexpr (std::is_same_v<T, float>) {
      return {.type = letter_of<T>(), .single = value};
    } else if constexpr (std::is_same_v<T, double>) {
      return {.type = letter_of<T>(), .real = value};
    } else {
      return {.type = letter_of<T>(), .integer = sizeof(T) == 1 ? static_cast<int8_t>(value) : int64_t{value}};
    }
  }
  static T from(const Value& value) {
    const Value exact = value.type == letter_of<T>() ? value : convert(value, letter_of<T>());
    if constexpr (std::is_same_v<T, float>) {
      return exact.single;
    } else if constexpr (std::is_same_v<T, double>) {
      return exact.real;
    } else {
      return static_cast<T>(exact.integer);
    }
  }
};

template <>
struct JavaType<std::string> {
  static std::string descriptor() { return "Ljava/lang/String;"; }
  static std::string from(const Value& value) { return read_string(object_of(value)); }
};

template <>
struct JavaType<Object> {
  static std::string descriptor() { return "Ljava/lang/Object;"; }
};

template <>
struct JavaType<Class> {
  static std::string descriptor() { return "Ljava/lang/Class;"; }
};

template <typename T>
struct JavaType<Array<T>> {
  static std::string descriptor() { return {'[', letter_of<T>()}; }
};

template <typename T>
struct JavaType<std::optional<T>> {
  static std::string descriptor() { return Primitive<T> ? JavaType<Object>::descriptor() : JavaType<T>::descriptor(); }
  static Value to(const std::optional<T>& value) { return reference(value ? object_of(to_java(*value)) : Object()); }
  static std::optional<T> from(const Value& value) {
    if (value.type == kReference && !value.object) return std::nullopt;
    return from_java<T>(value);
  }
};

template <typename T>
struct JavaType<std::vector<T>> {
  static std::string descriptor() { return JavaType<T>::descriptor().insert(0, 1, '['); }

  static Value to(const std::vector<T>& elements) {
    Object array = new_array(JavaType<T>::descriptor(), elements.size());
    if constexpr (Primitive<T>) {
      std::copy(elements.begin(), elements.end(), Array<T>(array).begin());
    } else {
      std::vector<Value> values;
      values.reserve(elements.size());
      for (const T& element : elements) values.push_back(to_java(element));
      write_elements(array, values);
    }
    return reference(std::move(array));
  }

  static std::vector<T> from(const Value& value) {
    if constexpr (Primitive<T>) {
      const Object array = object_of(value);
      const std::span<T> elements = span_of<T>(array);
      return std::vector<T>(elements.begin(), elements.end());
    } else {
      std::vector<T> elements;
      for (const Object& element : read_elements(object_of(value))) elements.push_back(element.as<T>());
      return elements;
    }
  }
};

template <typename Result, typename... Args>
[[gnu::visibility("hidden")]] Result call(Target target, const Object& self, std::string_view method,
                                          const Args&... arguments) {
  const std::array<Value, sizeof...(Args)> values{to_java(arguments)...};
  return from_java<Result>(invoke(target, self, method, values));
}

template <typename Result, typename... Args, size_t... Index>
Value unpack(const std::function<Result(Args...)>& function, [[maybe_unused]] std::span<const Value> values,
             std::index_sequence<Index...> /*indices*/) {
  if constexpr (std::is_void_v<Result>) {
    function(from_java<std::remove_cvref_t<Args>>(values[Index])...);
    return {};
  } else {
    return to_java(function(from_java<std::remove_cvref_t<Args>>(values[Index])...));
  }
}

template <typename Result, typename... Args>
void define_typed_native(const Class& owner, std::string_view method, std::function<Result(Args...)> function) {
  const std::array<Letter, sizeof...(Args)> parameters{letter_of<std::remove_cvref_t<Args>>()...};
  define_native(owner, method, parameters, [function = std::move(function)](std::span<const Value> values) {
    return unpack(function, values, std::index_sequence_for<Args...>());
  });
}

}  // namespace detail

template <typename Result, typename... Args>
Result Object::call(std::string_view method, const Args&... arguments) const {
  return detail::call<Result>(detail::Target::Instance, *this, method, arguments...);
}

template <typename T>
T Object::get(std::string_view field) const {
  return detail::from_java<T>(detail::read_field(detail::Target::Instance, *this, field));
}

template <typename T>
void Object::set(std::string_view field, const T& value) const {
  detail::write_field(detail::Target::Instance, *this, field, detail::to_java(value));
}

template <typename T>
T Object::as() const {
  return detail::from_java<T>(detail::reference(*this));
}

template <typename... Args>
Object Class::create(const Args&... arguments) const {
  return detail::call<Object>(detail::Target::Constructor, *this, "<init>", arguments...);
}

template <typename Result, typename... Args>
Result Class::call_static(std::string_view method, const Args&... arguments) const {
  return detail::call<Result>(detail::Target::Static, *this, method, arguments...);
}

template <typename Signature>
Method<Signature> Class::static_method(std::string_view name) const {
  return {*this, true, name};
}

template <typename Signature>
Method<Signature> Class::method(std::string_view name) const {
  return {*this, false, name};
}

template <typename Result, typename... Args>
Method<Result(Args...)>::Method(const Class& owner, bool is_static, std::string_view name)
    : callee_(detail::look_up(
          is_static ? detail::Target::Static : detail::Target::Instance, owner, name,
          std::array<detail::Letter, sizeof...(Args)>{detail::letter_of<std::remove_cvref_t<Args>>()...},
          std::is_void_v<Result> ? detail::kVoid : detail::letter_of<Result>())) {}

template <typename Result, typename... Args>
Result Method<Result(Args...)>::operator()(const Args&... arguments) const {
  const std::array<detail::Value, sizeof...(Args)> values{detail::to_java(arguments)...};
  return detail::from_java<Result>(detail::invoke(*callee_, values));
}

template <typename T>
T Class::get_static(std::string_view field) const {
  return detail::from_java<T>(detail::read_field(detail::Target::Static, *this, field));
}

template <typename T>
void Class::set_static(std::string_view field, const T& value) const {
  detail::write_field(detail::Target::Static, *this, field, detail::to_java(value));
}

template <typename Function>
void Class::define_native(std::string_view method, Function function) const {
  detail::define_typed_native(*this, method, std::function(std::move(function)));
}

template <typename T>
Array<T>::Array(Object object) : Object(std::move(object)) {
  static_assert(detail::Primitive<T>, "Arrays of references cross as std::vector.");
  if (*this) elements_ = detail::span_of<T>(*this);
}

template <typename T>
std::span<T> Array<T>::span() const {
  if (!*this) return {};
  detail::fetch_elements(elements_.data());
  return elements_;
}

template <typename T>
Array<T> Vm::new_array(size_t length) const {
  return Array<T>(detail::new_array(detail::JavaType<T>::descriptor(), length));
}

template <typename T, size_t Extent>
Loan Vm::lend(std::span<T, Extent> memory) const {
  using Element = std::conditional_t<std::is_same_v<const T, const std::byte>, int8_t, std::remove_const_t<T>>;
  static_assert(detail::Primitive<Element> && !std::is_same_v<Element, bool>, "Java has no buffer of this type.");
  return {std::as_bytes(memory), detail::letter_of<Element>(), std::is_const_v<T>};
}

}  // namespace cratonvm
#pragma GCC visibility pop
