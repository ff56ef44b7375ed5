#pragma once

#include <unistd.h>

#include <utility>

namespace craton::vm::attach {

// Closes a file descriptor, unless it is the -1 of a call that has failed.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }
  void keep_open() { number_ = -1; }

 private:
  int number_;
};

}  // namespace craton::vm::attach
