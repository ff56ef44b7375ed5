#include "vm/gc/marker.hpp"

#include <algorithm>

#include "vm/gc/reference_fields.hpp"
#include "vm/heap/cards.hpp"
#include "vm/loader/loader.hpp"
#include "vm/threads/continuation.hpp"

namespace craton::vm {
namespace {

// Waking a thread costs as much as scanning hundreds of objects, and far more if it is then descheduled with work in
// hand.
constexpr ptrdiff_t kWorkBeforeFirstOffer = 32768;
constexpr ptrdiff_t kWorkBetweenOffers = 2048;
constexpr size_t kElementsAtOnce = 256;

// Java may store there meanwhile. That dirties the card, so either value will do.
[[gnu::no_sanitize("thread")]] inline Object* peek(Object* const& place) {
  return static_cast<Object* const volatile&>(place);
}

std::span<Object* const> elements_within(Array* array, std::span<std::byte> memory) {
  const auto as_place = [](const std::byte* address) { return reinterpret_cast<Object* const*>(address); };
  Object* const* const first = std::max(array->data<Object*>(), as_place(memory.data()));
  Object* const* const end = std::min(array->data<Object*>() + array->length, as_place(memory.data() + memory.size()));
  return {first, std::max(first, end)};
}

}  // namespace

// The oldest tasks are nearest to the roots, and so lead to the most work.
void Marker::give(size_t count) {
  is_shared_ = shared_.has_helpers();
  shared_.give(std::span(stack_).first(count));
  std::copy(stack_.begin() + count, stack_.begin() + size_, stack_.begin());
  size_ -= count;
}

// The rest of a long array waits in halves, which keeps the stack short and gives other markers something to take.
inline void Marker::scan_elements(std::span<Object* const> elements) {
  while (elements.size() > kElementsAtOnce) {
    const size_t deferred = std::min(elements.size() / 2, Task::kMostElements);
    push(Task::of_elements(elements.last(deferred)));
    elements = elements.first(elements.size() - deferred);
  }
  for (Object* const& element : elements) mark(peek(element));
  work_until_offer_ -= std::ssize(elements) / 4;
}

[[gnu::always_inline]] inline void Marker::scan_fields(Object* object, const Class& klass) {
  --work_until_offer_;
  for (const uint32_t offset : klass.reference_offsets) mark(peek(object->at<Object*>(offset)));
}

inline void Marker::scan(Object* object) {
  const Class& klass = object->klass();
  const size_t bytes = size_in_bytes(object);
  marked_bytes_ += heap_.blocks.contains(object) ? bytes : LargeSpace::footprint(bytes);
  if (klass.element_type == Type::Reference) scan_elements(static_cast<Array*>(object)->elements<Object*>());
  scan_fields(object, klass);
  mark(klass.mortal_loader);
  if (klass.strength != ReferenceStrength::Strong || klass.native_roots != NativeRoots::None) [[unlikely]] {
    scan_unusual(object, klass);
  }
}

void Marker::scan_unusual(Object* object, const Class& klass) {
  if (klass.native_roots == NativeRoots::None) return discover(object, klass.strength);
  if (klass.native_roots == NativeRoots::OfContinuation) {
    // Roots change only while the world is stopped.
    const Continuation* const continuation = load_shared(object->native_record<Continuation>());
    if (continuation != nullptr) std::ranges::for_each(continuation->roots, [this](Object* root) { mark(root); });
    return;
  }
  const Loader* const loader = load_shared(object->native_record<Loader>());
  if (loader != nullptr) loader->visit_roots([this](Object* root) { mark(root); });
}

// With no memory for the list, the reference counts as strong this time.
void Marker::discover(Object* reference, ReferenceStrength strength) try {
  const auto field = [&](const KnownField<Object*>& known) { return peek(reference->at<Object*>(known->offset)); };
  Object* const referent = field(kReferent);
  if (referent == nullptr) return;
  // A tracer leaves a young mapping's header alone.
  if (is_tracing_ ? heap_.blocks.contains(referent) && heap_.is_traced(referent) : heap_.is_marked(referent)) return;
  const bool awaits_finalizer = strength == ReferenceStrength::Final && field(kNextReference) != nullptr;
  // The constructor stores the referent first, and the thread that enqueues would fail on a missing queue.
  const bool is_unfinished = field(kReferenceQueue) == nullptr;
  awaits_finalizer || is_unfinished ? mark(referent) : discovered(strength).push_back(reference);
} catch (const std::bad_alloc&) {
  mark(peek(reference->at<Object*>(kReferent->offset)));
}

// A Reference is looked at again, since a marker may have come to it before its constructor had.
void Marker::scan_cards(std::span<std::byte> cards) {
  const auto rescan = [&](Object* object) {
    const Class& klass = object->klass();
    if (klass.element_type == Type::Reference) scan_elements(elements_within(static_cast<Array*>(object), cards));
    scan_fields(object, klass);
    if (klass.strength != ReferenceStrength::Strong) discover(object, klass.strength);
  };
  is_tracing_ ? heap_.blocks.for_each_traced_object(cards, rescan) : heap_.blocks.for_each_old_object(cards, rescan);
}

void Marker::push_elements(std::span<Object* const> elements) {
  while (!elements.empty()) {
    const size_t count = std::min(elements.size(), Task::kMostElements);
    push(Task::of_elements(elements.first(count)));
    elements = elements.subspan(count);
  }
}

void Marker::mark_from_dirty_cards() {
  heap_.large.for_each_marked_array_of_references([this](Array* array) {
    if (is_tracing_ && !LargeSpace::is_traced(array)) return;
    for_each_dirty_range(LargeSpace::pages_of(array),
                         [&](std::span<std::byte> cards) { push_elements(elements_within(array, cards)); });
  });
  heap_.blocks.for_each_dirty_stretch([this](std::span<std::byte> cards) { push(Task::of_cards(cards)); });
}

void Marker::mark_from_loaders() {
  const std::function<void(Object*)> visit = [this](Object* root) { mark(root); };
  Loader::visit_roots_of_living(is_tracing_ ? is_untraced : is_unmarked, visit);
  Loader::boot().visit_roots(visit);
}

inline void Marker::run(Task task) {
  if (task.is_object()) [[likely]] {
    return scan(task.address<Object>());
  }
  task.is_cards() ? scan_cards(task.cards()) : scan_elements(task.elements());
}

// Tasks wait in a short queue between the stack and their turn, while their memory is fetched.
void Marker::drain() {
  constexpr size_t kLookahead = 8;
  std::array<Task, kLookahead> queue;
  for (size_t head = 0, tail = 0; head != tail || size_ > 0;) {
    while (tail - head < kLookahead && size_ > 0) {
      const Task task = stack_[--size_];
      task.is_cards() ? heap_.blocks.prefetch_old_objects(task.cards()) : __builtin_prefetch(task.address<void>());
      queue[tail++ % kLookahead] = task;
    }
    run(queue[head++ % kLookahead]);
    if (work_until_offer_ > 0) continue;
    work_until_offer_ = kWorkBetweenOffers;
    if (shared_.is_suspended()) {
      while (head != tail) push(queue[head++ % kLookahead]);
      return give_all();
    }
    if (size_ > 1 && shared_.is_wanted()) give(size_ / 2);
  }
}

void Marker::lead() {
  work_until_offer_ = kWorkBeforeFirstOffer;
  do {
    drain();
    size_ = shared_.take_as_leader(inbox());
  } while (size_ > 0);
  is_shared_ = false;
}

void Marker::take_all(SharedTasks& other) {
  std::array<Task, 512> tasks;
  while (const size_t count = other.take_as_leader(tasks)) {
    for (const Task task : std::span(tasks).first(count)) push(task);
  }
}

void Marker::help() {
  while (true) {
    size_ = shared_.take_as_helper(inbox());
    drain();
    shared_.report_done();
  }
}

}  // namespace craton::vm
