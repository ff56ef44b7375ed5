#pragma once

#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace craton {

// The default failure: one sentence that names the cause, fit to show to a user.
struct Error {
  std::string message;
};

// A value, or the reason why there is none.
template <typename T, typename E = Error>
class [[nodiscard]] Result {
 public:
  Result(T value) : state_(std::in_place_index<0>, std::move(value)) {}
  Result(E error) : state_(std::in_place_index<1>, std::move(error)) {}

  explicit operator bool() const { return state_.index() == 0; }
  T& operator*() & { return std::get<0>(state_); }
  const T& operator*() const& { return std::get<0>(state_); }
  T&& operator*() && { return std::get<0>(std::move(state_)); }
  T* operator->() { return &std::get<0>(state_); }
  const T* operator->() const { return &std::get<0>(state_); }
  const E& error() const { return std::get<1>(state_); }

 private:
  std::variant<T, E> state_;
};

// Success is written `return {};`.
template <typename E>
class [[nodiscard]] Result<void, E> {
 public:
  Result() = default;
  Result(E error) : error_(std::move(error)) {}

  explicit operator bool() const { return !error_; }
  const E& error() const { return *error_; }

 private:
  std::optional<E> error_;
};

}  // namespace craton

// Returns the error of a failed Result from the enclosing function.
#define CRATON_TRY(expression)                 \
  do {                                         \
    if (auto tried_ = (expression); !tried_) { \
      return tried_.error();                   \
    }                                          \
  } while (false)

// The same, but otherwise it yields the Result's value. Give it a whole initialiser or the whole right-hand side of an
// assignment, so that it never returns from the middle of making something else.
#define CRATON_TRY_VALUE(...)           \
  ({                                    \
    auto tried_ = (__VA_ARGS__);        \
    if (!tried_) return tried_.error(); \
    *std::move(tried_);                 \
  })
