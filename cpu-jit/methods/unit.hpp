#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "cpu-jit/core/writer.hpp"
#include "cpu-jit/methods/facts.hpp"
#include "cpu-jit/methods/value.hpp"
#include "vm/compiled/abi.hpp"

namespace craton::jit {

// One frame as the interpreter would have it, and the inlined calls that it is in.
struct State {
  const State* caller;
  vm::Method* method;
  const vm::Insn* ip;
  vm::Exit::Kind kind;
  std::vector<Ref> slots;
  Ref locked;
  Ref awaited_loops = nullptr;        // As in vm::Frame; null for none.
  bool is_planned = false;            // As in vm::Exit.
  std::atomic<bool>* sets = nullptr;  // A flag that leaving through it sets, on the way to the exit of `plain`.
  const State* plain = nullptr;
  mutable std::string exit_label = {};  // Set once something leaves through it.
};

// What holds at one point of the code.
struct Flow {
  // The interpreter can take over from here and do again all that has been done since, so one exit serves many guards.
  // Null from an effect until the State that follows it.
  const State* state = nullptr;
  std::vector<Ref> non_null = {};
};

// Control on its way to a merge.
struct Arrival {
  std::string from;
  Flow flow;
  std::vector<Ref> values;
};

// What one compilation may assume and must avoid. It outlives the attempts.
struct Strategy {
  vm::EntryPoint* point = nullptr;
  bool prunes = true;           // Leave out what the interpreter has not been seen to do.
  bool hoists_checks = true;    // Test before a loop that the arrays in it are not null.
  bool virtualizes = true;      // Keep objects in registers, unless they are listed below.
  bool stresses_exits = false;  // Deoptimise every so often for no reason.
  std::set<std::string> escaping = {};
  std::map<const vm::Method*, std::unique_ptr<Body>> bodies = {};
  const std::unordered_map<const vm::Method*, size_t>* compiled_lines = nullptr;
  // By a loop's first instruction: whether its predicates have ever failed. Compiled code points into it.
  std::map<const vm::Insn*, std::atomic<bool>>* failed_predicates = nullptr;
};

// What installed code points to.
struct Metadata {
  std::deque<vm::CallSite> sites;
  std::deque<vm::Exit> exits;
  std::vector<vm::Object*> constants;
};

// Work is measured in lines of LLVM assembly that run. This much takes about a millisecond.
inline constexpr size_t kWorkBetweenPolls = size_t{1} << 23;

// One attempt at one LLVM function: its text, values, guards, memory accesses and exits. In that function %thread and
// %caller are the first two parameters, and %record and %buffer are on its stack.
class Unit {
 public:
  // A place that is written later than what follows it.
  struct Gap {
    std::string* text = nullptr;
    std::string block;
    Flow flow;
  };
  // While one lives, the unit writes at the end of the gap.
  class InGap {
   public:
    InGap(Unit& unit, Gap& gap) : unit_(unit), gap_(gap), was_reachable_(unit.is_reachable) { exchange(); }
    InGap(const InGap&) = delete;
    InGap& operator=(const InGap&) = delete;
    ~InGap() {
      exchange();
      unit_.is_reachable = was_reachable_;
    }

   private:
    void exchange() {
      unit_.out.exchange(*gap_.text, gap_.block);
      std::swap(unit_.flow, gap_.flow);
    }

    Unit& unit_;
    Gap& gap_;
    bool was_reachable_;
  };

  explicit Unit(Strategy& strategy);

  Strategy& strategy;
  Writer out;
  Flow flow;
  bool is_reachable = true;
  bool has_loops = false;
  bool has_counted_loops = false;
  bool found_escape = false;  // Then the text is wrong, and the next attempt knows better.
  std::unique_ptr<Metadata> metadata = std::make_unique<Metadata>();

  Ref make(Value value) {
    value.serial = next_serial();
    return &values_.emplace_back(std::move(value));
  }
  size_t next_serial() const { return values_.size(); }
  Ref make(ir::Type type, std::string text) { return make({type, std::move(text)}); }
  Ref constant(ir::Type type, ir::Bits bits);
  Ref typed(std::string text, const vm::Class& from, std::string_view descriptor);
  Ref compute(const ir::Operation& operation, std::span<const Ref> operands);
  // Its spelling, for a use that may let an object escape.
  const std::string& use(Ref value);
  std::string to_word(Ref value);
  std::string from_word(ir::Type type, const std::string& word);

  Ref new_virtual(vm::Class& klass, std::string origin);
  std::string allocate_local(std::string_view type);
  // Fills the start of %buffer.
  void fill_buffer(std::span<const std::string> words);

  const State* make_state(State state) { return &states_.emplace_back(std::move(state)); }
  const State* setting_flag(const State& state, std::atomic<bool>& flag);
  void set_flag(std::atomic<bool>& flag);
  const std::string& exit_through(const State& state);
  void guard(const std::string& condition);
  void require_non_null(Ref object);
  void deoptimize();
  // Leaves if the thread is asked to stop.
  void poll();
  void keep_alive(const State* state);

  // Of all that has been written so far. What takes longer than its lines suggest adds the rest.
  size_t work() const { return out.lines() + added_work_; }
  void add_work(size_t work) { added_work_ += work; }

  // `skew` says how much more often it is true than false; below 1, less often.
  void branch(const std::string& condition, const std::string& if_true, const std::string& if_false, double skew = 1);
  // Goes on where the condition holds, and returns the label for where it does not.
  std::string fork(const std::string& condition, double skew);
  // Takes up a label that a branch or a fork left, with the flow that there was then.
  void resume(const std::string& label, Flow then);
  Arrival jump(const std::string& label, std::vector<Ref> values);
  // Starts the block that they have jumped to, and returns their merged values. With none, it is unreachable.
  std::vector<Ref> merge(const std::string& label, std::span<const Arrival> arrivals);
  void merge_flows(const std::string& label, std::span<const Arrival> arrivals);
  std::string phi(std::span<const Arrival> arrivals, size_t index);
  // A place for text that is not known yet. It stays valid.
  std::string& leave_gap();
  // The same for the rest of the current block. What is written next must begin a block.
  Gap open_gap() { return {&leave_gap(), out.block(), flow}; }

  // Accesses of different kinds never overlap. A kind is any name; an empty one may overlap anything.
  std::string offset(const std::string& base, int64_t bytes);
  std::string load(std::string_view type, const std::string& address, const std::string& kind,
                   std::string_view ordering = {});
  void store(std::string_view type, const std::string& value, const std::string& address, const std::string& kind,
             std::string_view ordering = {});
  std::string class_word(Ref object);
  std::string class_of(Ref object);
  Ref length_of(Ref array);

  // The function's body, and the metadata that it refers to.
  std::string finish_body();
  std::string finish_metadata() const;

 private:
  void write_exit(const State& state);
  std::string access_tags(const std::string& kind, std::string_view type, std::string_view ordering);

  std::deque<Value> values_;
  std::deque<VirtualObject> objects_;
  std::deque<State> states_;
  std::vector<const State*> exits_;
  std::deque<std::string> pieces_;
  std::string locals_;
  size_t buffer_size_ = 1;
  size_t added_work_ = 0;
  std::map<std::string, size_t> kinds_;
};

template <typename T>
std::string address_of(T* pointer) {
  return literal(ir::Type::Ref, reinterpret_cast<ir::Bits>(pointer));
}

// Far beyond any skew that a profile gives.
inline constexpr double kAlmostAlways = 1 << 20;

}  // namespace craton::jit
