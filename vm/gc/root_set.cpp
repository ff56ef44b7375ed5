#include "vm/gc/root_set.hpp"

#include <algorithm>

#include "vm/gc/reference_locals.hpp"
#include "vm/gc/references.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/jni/jni.hpp"
#include "vm/threads/registry.hpp"

namespace craton::vm {
namespace {

class RootFinder {
 public:
  RootFinder() = default;
  RootFinder(const RootFinder&) = delete;
  RootFinder& operator=(const RootFinder&) = delete;

  RootSet find(Thread& self, const StackAnchor& own_anchor) && {
    visit_global_roots(add_);
    jni::visit_global_references(add_);
    add(first_pending_reference());
    for (Thread* thread : attached_threads()) {
      for (Object* object : {thread->object, thread->current_object, thread->exception, thread->blocked_on,
                             thread->scoped_value_cache}) {
        add(object);
      }
      if (!thread->is_continuation) ++roots_.threads;
      if (thread->os_thread == 0) continue;  // It has not yet run as Java code.
      if (!thread->is_continuation) jni::visit_local_references(*thread->jni_env, add_);
      scan_stacks(*thread, thread == &self ? own_anchor : *thread->stopped_at);
      thread->buffer.retire();
    }
    for_each_continuation_that_has_run([this](Continuation& continuation) { renew_roots(continuation); });
    find_objects_in_blocks();
    forget_which_continuations_have_run();
    return std::move(roots_);
  }

 private:
  static constexpr size_t kCandidatesAtOnce = 32768;

  struct Candidate {
    const std::byte* address;
    Continuation* parked;  // On whose stack it lies, if that is parked.
  };

  void add(Object* object, Continuation* parked = nullptr) {
    if (object == nullptr) return;
    std::vector<Object*>& list = parked != nullptr ? parked->roots : roots_.objects;
    if (list.empty() || list.back() != object) list.push_back(object);
  }

  void add_address(const std::byte* address) {
    heap->blocks.contains(address) ? candidates_.push_back({address, parked_})
                                   : add(heap->find_in_mappings(address), parked_);
  }

  // A parked stack cannot change, so it is scanned once. Marks stick, and so a young collection then passes it by.
  void renew_roots(Continuation& continuation) {
    continuation.roots.clear();
    if (continuation.owner == nullptr) return continuation.roots.shrink_to_fit();
    parked_ = continuation.is_mounted() ? nullptr : &continuation;
    for (Object* object : {continuation.owner, continuation.virtual_thread}) add(object, parked_);
    if (parked_ == nullptr) return;
    roots_.parked.push_back(parked_);
    const auto first = std::ssize(candidates_);
    scan_stacks(continuation, *continuation.anchor);
    std::ranges::sort(candidates_.begin() + first, candidates_.end(), {}, &Candidate::address);
    candidates_.erase(
        std::ranges::unique(candidates_.begin() + first, candidates_.end(), {}, &Candidate::address).begin(),
        candidates_.end());
    continuation.roots.reserve(continuation.roots.size() + candidates_.size() - first);
    if (candidates_.size() >= kCandidatesAtOnce) find_objects_in_blocks();
  }

  void find_objects_in_blocks() {
    std::ranges::sort(candidates_, {}, &Candidate::address);
    std::vector<const std::byte*> addresses(candidates_.size());
    std::ranges::transform(candidates_, addresses.begin(), &Candidate::address);
    heap->blocks.find_objects(addresses, [this](size_t i, Object* object) { add(object, candidates_[i].parked); });
    candidates_.clear();
  }

  // A stopped thread's stack has holes that a sanitizer has poisoned, and may change in frames of native code.
  [[gnu::no_sanitize("address", "thread")]] void scan_words(const void* begin, const void* end) {
    for (const auto* word = static_cast<void* const volatile*>(begin); word < end; ++word) {
      add_address(static_cast<const std::byte*>(*word));
    }
  }

  // From `callee_slots` on, the arguments of a call have become the locals of another frame.
  void scan_slots(const Frame& frame, const Slot* callee_slots) {
    const Slot* slot = frame.slots;
    if (const std::vector<bool>* locals = frame.ip != nullptr ? reference_locals(frame) : nullptr) {
      for (const bool is_reference : *locals) {
        if (is_reference) scan_words(slot, slot + 1);
        ++slot;
      }
    }
    scan_words(slot, std::min<const Slot*>(frame.slots + live_slots(frame), callee_slots));
  }

  void scan_stacks(const Thread& thread, const StackAnchor& anchor) {
    if (anchor.stack_pointer != nullptr) {
      scan_words(anchor.callee_saved.begin(), anchor.callee_saved.end());
      scan_words(anchor.stack_pointer, thread.native_stack_top);
    }
    for (const Frame* frame = thread.frame; frame != thread.frames_end; ++frame) {
      if (frame->method == nullptr) continue;
      add(frame->method->holder->mortal_loader, parked_);
      scan_slots(*frame, frame != thread.frame ? frame[-1].slots : free_slots(thread));
      if (frame->method->is(classfile::kSynchronized)) scan_words(&frame->locked, &frame->locked + 1);
    }
  }

  const std::function<void(Object*)> add_ = [this](Object* object) { add(object); };
  RootSet roots_;
  std::vector<Candidate> candidates_;  // Addresses in blocks.
  Continuation* parked_ = nullptr;     // The one that is being scanned.
};

}  // namespace

RootSet find_roots(Thread& self, const StackAnchor& own_anchor) { return RootFinder().find(self, own_anchor); }

}  // namespace craton::vm
