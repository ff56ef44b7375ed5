#include "vm/compiled/exit.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/assert.hpp"
#include "vm/compiled/catching.hpp"
#include "vm/heap/heap.hpp"
#include "vm/heap/memory.hpp"
#include "vm/heap/spaces.hpp"
#include "vm/interpreter/interpreter.hpp"
#include "vm/sync/frame_monitors.hpp"
#include "vm/sync/monitor.hpp"

// An encoded exit is a sequence of LEB128 numbers, in which each list starts with its length:
//   kind, is_planned, [class, length], for each of those ([field, value], locks), [reentered value],
//   [method, instruction, [slot], locked, awaited_loops]
// It is read without allocating, since the system may have no memory left.
namespace craton::vm {
namespace {

// A value's first number. From kFirstIndex on, each index has three: for a word, a half word and an object.
constexpr uint64_t kZero = 0;
constexpr uint64_t kConstantFollows = 1;
constexpr uint64_t kFirstIndex = 2;
constexpr ValueSource::Kind kIndexedKinds[] = {ValueSource::Kind::Word, ValueSource::Kind::HalfWord,
                                               ValueSource::Kind::Object};

class Encoder {
 public:
  Encoder(std::span<const ValueSource> words, std::vector<uint8_t>& bytes) : words_(words), bytes_(bytes) {}

  void number(uint64_t value) {
    for (; value >= 0x80; value >>= 7) bytes_.push_back(static_cast<uint8_t>(value | 0x80));
    bytes_.push_back(static_cast<uint8_t>(value));
  }
  void pointer(const void* address) { number(reinterpret_cast<uintptr_t>(address)); }

  void value(const ValueSource& named) {
    const auto [kind, payload] = named.kind == ValueSource::Kind::Word ? words_[named.payload] : named;
    if (kind != ValueSource::Kind::Constant)
      return number(kFirstIndex + std::size(kIndexedKinds) * payload +
                    (std::ranges::find(kIndexedKinds, kind) - kIndexedKinds));
    number(payload == 0 ? kZero : kConstantFollows);
    if (payload != 0) number(payload);
  }

  void values(std::span<const ValueSource> list) {
    number(list.size());
    for (const ValueSource& each : list) value(each);
  }

 private:
  std::span<const ValueSource> words_;
  std::vector<uint8_t>& bytes_;
};

class Decoder {
 public:
  Decoder(const uint8_t* bytes, const Slot* words) : next_(bytes), words_(words) {}

  uint64_t number() {
    uint64_t value = 0;
    for (int shift = 0;; shift += 7) {
      const uint8_t byte = *next_++;
      value |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) return value;
    }
  }
  template <typename T>
  T& referent() {
    return *reinterpret_cast<T*>(number());
  }

  Slot value() {
    const uint64_t first = number();
    if (first < kFirstIndex) return {first == kZero ? 0 : number()};
    const uint64_t index = (first - kFirstIndex) / std::size(kIndexedKinds);
    switch (kIndexedKinds[(first - kFirstIndex) % std::size(kIndexedKinds)]) {
      case ValueSource::Kind::Word: return words_[index];
      case ValueSource::Kind::HalfWord: return Slot::of(words_[index].as<uint32_t>());
      default: return Slot::of(objects[index]);
    }
  }

  std::span<Object*> objects;

 private:
  const uint8_t* next_;
  const Slot* words_;
};

// Calls `set(object, field, index, parts, value)` for each part of each object, and `lock(object)` as often as that is
// locked.
template <typename Set, typename Lock>
void read_objects(Decoder& in, Set set, Lock lock) {
  for (Object* object : in.objects) {
    for (uint64_t index = 0, parts = in.number(); index < parts; ++index) {
      const auto* const field = reinterpret_cast<const Field*>(in.number());
      set(object, field, index, parts, in.value());
    }
    for (int32_t locks = in.value().as<int32_t>(); locks > 0; --locks) lock(object);
  }
}

void set_part(Object* object, const Field* field, size_t index, size_t parts, Slot value) {
  if (field != nullptr) return store_value(field->type, field->address(object), value);
  auto* const array = static_cast<Array*>(object);
  const Type type = std::cmp_less(parts, array->length) ? Type::Long : array->klass().element_type;
  store_value(type, array->data<std::byte>() + index * classfile::size_of(type), value);
}

// The program has allocated these objects already, as far as it can tell, so a full heap is no reason to fail. They may
// refer to each other, so none is filled before all exist, and none is handed on unless all do.
void make_objects(Thread& thread, Decoder in) try {
  for (Object*& object : in.objects) {
    auto& klass = in.referent<Class>();
    object = allocate_beyond_limit(thread, klass, static_cast<int32_t>(in.number()));
  }
  read_objects(in, set_part, [&](Object* object) { monitor_enter(thread, object); });
} catch (...) {
  std::ranges::fill(in.objects, nullptr);
  throw;
}

// Returns whether any is locked.
bool skip_objects(Decoder& in) {
  for (size_t i = 0; i < 2 * in.objects.size(); ++i) in.number();
  bool is_any_locked = false;
  read_objects(in, [](Object*, const Field*, size_t, size_t, Slot) {}, [&](Object*) { is_any_locked = true; });
  return is_any_locked;
}

void push_frame(Thread& thread, Decoder& in) {
  auto& method = in.referent<Method>();
  const Insn* const ip = &method.translation.load(std::memory_order_acquire)->code[in.number()];
  Slot* const slots = free_slots(thread);
  Slot* const unset = std::generate_n(slots, in.number(), [&] { return in.value(); });
  std::fill(unset, slots + method.frame_slots, Slot{});
  *--thread.frame = {&method, ip, slots, {in.value().as<Object*>()}, in.value().bits};
}

}  // namespace

uint32_t encode(const Exit& exit, std::span<const ValueSource> words, std::vector<uint8_t>& bytes) {
  CRATON_ASSERT(!exit.frames.empty(), "deoptimisation resumes in at least one frame");
  const auto start = static_cast<uint32_t>(bytes.size());
  Encoder out(words, bytes);
  out.number(static_cast<uint64_t>(exit.kind));
  out.number(exit.is_planned ? 1 : 0);
  out.number(exit.objects.size());
  for (const ObjectImage& image : exit.objects) {
    out.pointer(image.klass);
    out.number(image.length);
  }
  for (const ObjectImage& image : exit.objects) {
    out.number(image.parts.size());
    for (const auto& [field, source] : image.parts) {
      out.pointer(field);
      out.value(source);
    }
    out.value(image.locks);
  }
  out.values(exit.reentered);
  out.number(exit.frames.size());
  for (const FrameImage& image : exit.frames) {
    out.pointer(image.method);
    out.number(image.ip - image.method->translation.load(std::memory_order_acquire)->code.data());
    out.values(image.slots);
    out.value(image.locked);
    out.value(image.awaited_loops);
  }
  return start;
}

// Should the system itself have no memory for the objects, the frames get null in their place and throw that error, so
// that their handlers still release their locks. A handler that unlocks null would run for ever, so then the frames are
// dropped, and their locks released here.
bool push_frames(Thread& thread, const uint8_t* exit, const Slot* words) {
  Decoder in(exit, words);
  const auto kind = static_cast<Exit::Kind>(in.number());
  const bool is_planned = in.number() != 0;
  // On the C++ stack, which keeps them alive until the frames do.
  const size_t count = in.number();
  in.objects = {static_cast<Object**>(alloca((count + 1) * sizeof(void*))), count};
  std::ranges::fill(in.objects, nullptr);

  Object* const exception = kind == Exit::Kind::Throwing ? take_exception(thread) : nullptr;
  const auto succeeds = [&](auto step) {
    return catching(thread, [&] { return step(), Outcome{}; }).status != Outcome::Status::Threw;
  };
  const bool has_objects = succeeds([&] { make_objects(thread, in); });
  const bool locks_null = skip_objects(in) && !has_objects;
  bool has_failed = !has_objects;
  for (uint64_t left = in.number(); left > 0; --left) {
    auto* const monitor = in.value().as<Object*>();
    has_failed |= !succeeds([&] { monitor_enter(thread, monitor); });
  }
  if (!has_failed) thread.exception = exception;

  const Frame* const below = thread.frame;
  for (uint64_t left = in.number(); left > 0; --left) push_frame(thread, in);
  explicit_bzero(in.objects.data(), in.objects.size_bytes());
  Frame& top = *thread.frame;
  if (kind == Exit::Kind::AfterResult) top.slots[top.ip->a] = top.slots[top.ip->b];
  if (kind == Exit::Kind::After || kind == Exit::Kind::AfterResult) ++top.ip;

  for (; locks_null && thread.frame != below; ++thread.frame) {
    for_each_monitor(*thread.frame, origin_of(*thread.frame).bci,
                     [&](Object* object) { try_monitor_exit(thread, object); });
  }
  return is_planned;
}

}  // namespace craton::vm
