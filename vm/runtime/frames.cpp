#include "vm/runtime/frames.hpp"

#include <algorithm>
#include <utility>

#include "vm/interpreter/code.hpp"
#include "vm/runtime/known.hpp"
#include "vm/threads/thread.hpp"

namespace craton::vm {
namespace {

constinit const KnownField<Array*> kBacktrace{"java/lang/Throwable", "backtrace"};
constinit const KnownField<int32_t> kDepth{"java/lang/Throwable", "depth"};

// A backtrace is a long[]: whether it starts in a hidden frame, then each method's address above its bci. If
// any of those classes can be unloaded, it is instead an Object[] of that array and their loaders.
constexpr int kBciBits = 16;

uint64_t pack(const StackEntry& entry) { return reinterpret_cast<uintptr_t>(entry.method) << kBciBits | entry.bci; }
StackEntry unpack(uint64_t word) { return {reinterpret_cast<Method*>(word >> kBciBits), static_cast<uint16_t>(word)}; }

}  // namespace

int32_t StackEntry::line() const {
  if (!method->info->code) return method->is(classfile::kNative) ? -2 : -1;
  return method->holder->file->line_of(*method->info->code, bci).value_or(-1);
}

StackWalk::StackWalk(const Thread& thread) : frame_(thread.frame), end_(thread.frames_end) {}

std::optional<StackEntry> StackWalk::next() {
  while (site_ == nullptr) {
    if (record_ != nullptr) {
      site_ = std::exchange(record_, record_->caller)->site;
      break;
    }
    if (frame_ == end_) return std::nullopt;
    const Frame& frame = *frame_++;
    if (frame.method != nullptr) return StackEntry{frame.method, frame.ip != nullptr ? origin_of(frame).bci : 0U};
    record_ = frame.calls;
  }
  const CallSite& site = *std::exchange(site_, site_->inlined_at);
  return StackEntry{site.method, site.bci};
}

void fill_in_backtrace(Thread& thread, Object* throwable) {
  StackWalk walk(thread);
  std::optional<StackEntry> entry = walk.next();
  for (const std::string_view own_method : {"fillInStackTrace", "<init>"}) {
    while (entry && entry->method->name == own_method && is_instance(throwable, *entry->method->holder)) {
      entry = walk.next();
    }
  }
  std::vector<Object*> loaders;  // Their frames keep them alive.
  std::vector<uint64_t> words{entry && entry->method->is_hidden};
  for (; entry && words.size() <= kMaxBacktraceDepth; entry = walk.next()) {
    if (entry->method->is_hidden) continue;
    words.push_back(pack(*entry));
    Object* loader = entry->method->holder->mortal_loader;
    if (loader != nullptr && std::ranges::count(loaders, loader) == 0) loaders.push_back(loader);
  }
  Array* backtrace = new_array(thread, Type::Long, static_cast<int32_t>(words.size()));
  std::ranges::copy(words, backtrace->data<uint64_t>());
  kDepth.set(throwable, backtrace->length - 1);
  if (!loaders.empty()) {
    Array* holder = new_array(thread, *kObjectClass, static_cast<int32_t>(loaders.size() + 1));
    store_reference(holder->data<Object*>()[0], std::exchange(backtrace, holder));
    for (size_t i = 0; i < loaders.size(); ++i) store_reference(holder->data<Object*>()[i + 1], loaders[i]);
  }
  kBacktrace.set(throwable, backtrace);
}

void copy_backtrace(Object* from, Object* to) {
  kBacktrace.set(to, kBacktrace.get(from));
  kDepth.set(to, kDepth.get(from));
}

Backtrace backtrace_of(Object* throwable) { return read_backtrace(kBacktrace.get(throwable)); }

Backtrace read_backtrace(Array* stored) {
  if (stored == nullptr) return {};
  Array* words = stored->klass().element_type == Type::Reference ? stored->data<Array*>()[0] : stored;
  Backtrace backtrace{{}, words->data<uint64_t>()[0] != 0};
  for (const uint64_t word : words->elements<uint64_t>().subspan(1)) backtrace.entries.push_back(unpack(word));
  return backtrace;
}

}  // namespace craton::vm
