#pragma once

#include <array>
#include <vector>

#include "vm/gc/shared_tasks.hpp"
#include "vm/heap/spaces.hpp"

namespace craton::vm {

enum class Marks : bool {
  Sticky,  // With the world stopped.
  Traced,  // Of old objects only, while Java runs.
};

// One thread's part in marking. It cannot fail.
class alignas(64) Marker {
 public:
  Marker(SharedTasks& shared, Marks marks, bool is_helper)
      : shared_(shared), is_tracing_(marks == Marks::Traced), is_shared_(is_helper) {}

  [[gnu::always_inline]] void mark(Object* object) {
    if (object == nullptr) return;
    if (is_tracing_ ? heap_.trace(object) : heap_.mark(object, is_shared_)) push(Task::of_object(object));
  }
  // For a marked instance of Reference.
  void discover(Object* reference, ReferenceStrength strength);
  // What loaders hold, if they have its kind of mark, and the boot loader. The world is stopped, as for the next.
  void mark_from_loaders();
  // What has been stored since the last collection, into objects that have its kind of mark.
  void mark_from_dirty_cards();
  void push(Task task) {
    if (size_ == stack_.size()) [[unlikely]] {
      give(size_ / 2);
    }
    stack_[size_++] = task;
  }

  // Returns when all markers have run out of tasks.
  void lead();
  [[noreturn]] void help();
  void give_all() { give(size_); }
  // Takes all the tasks that suspended markers have shared.
  void take_all(SharedTasks& other);

  size_t take_marked_bytes() { return std::exchange(marked_bytes_, 0); }
  // The instances of Reference that it has scanned, whose referents were unmarked then. One may be listed twice.
  std::vector<Object*>& discovered(ReferenceStrength strength) { return discovered_[static_cast<size_t>(strength)]; }

 private:
  std::span<Task> inbox() { return std::span(stack_).first(stack_.size() / 8); }
  void give(size_t count);
  void drain();
  void run(Task task);
  void scan(Object* object);
  void scan_unusual(Object* object, const Class& klass);
  void scan_elements(std::span<Object* const> elements);
  void scan_fields(Object* object, const Class& klass);
  void scan_cards(std::span<std::byte> cards);
  void push_elements(std::span<Object* const> elements);

  const Heap& heap_ = *heap;
  SharedTasks& shared_;
  const bool is_tracing_;
  bool is_shared_;  // Whether another marker may be at work.
  size_t size_ = 0;
  size_t marked_bytes_ = 0;
  ptrdiff_t work_until_offer_ = 0;  // In objects, roughly.
  std::array<std::vector<Object*>, static_cast<size_t>(ReferenceStrength::Phantom) + 1> discovered_;
  std::array<Task, 4096> stack_;
};

}  // namespace craton::vm
