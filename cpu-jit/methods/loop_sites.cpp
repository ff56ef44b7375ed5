// Compiled code offers a loop on entry, as the interpreter does, but never tests on a back edge whether the site awaits
// it: that would slow the loop. It leaves such an activation to the interpreter. The interpreter may in turn hand it to
// the code of an inner loop, and only that code watches the back edges of the loops around it.
#include <algorithm>

#include "cpu-jit/methods/heap_access.hpp"
#include "cpu-jit/methods/layout.hpp"
#include "cpu-jit/methods/scope.hpp"

namespace craton::jit {
namespace {

using ir::Type;

ir::Bits bit_of(const vm::Method& method, const vm::LoopSite* site) {
  const std::vector<vm::LoopSite*>& sites = method.translation.load()->loops;
  return static_cast<ir::Bits>(vm::loop_bit(std::ranges::find(sites, site) - sites.begin()));
}

Ref with_bits(Unit& unit, ir::Op op, Ref word, ir::Bits bits) {
  const Ref operands[] = {word != nullptr ? word : unit.constant(Type::Long, 0), unit.constant(Type::Long, bits)};
  return unit.compute({op, Type::Long, Type::Long}, operands);
}

std::string test_ignores(Unit& unit, const vm::LoopSite& site, const std::string& magnitude) {
  const std::string least = unit.load("i64", address_of(&site.least_magnitude), "site", "monotonic");
  return unit.out.value("icmp ult i64 {}, {}", magnitude, least);
}

std::string length_or_zero(Unit& unit, Ref array) {
  if (array->is_non_null || std::ranges::count(unit.flow.non_null, array) > 0) return unit.length_of(array)->text;
  static constexpr vm::Array kEmpty = {};
  const std::string is_null = unit.out.value("icmp eq ptr {}, null", array->text);
  const std::string measured =
      unit.out.value("select i1 {}, ptr {}, ptr {}", is_null, address_of(&kEmpty), array->text);
  return unit.length_of(unit.make(Type::Ref, measured))->text;
}

std::string magnitude_of(Unit& unit, const vm::LoopSite& site, std::span<const Ref> slots) {
  std::string bits = "0";
  for (const auto [slot, is_array] : site.size_slots) {
    const Ref value = slots[slot];
    if (value == nullptr || value->object != nullptr) continue;
    const std::string size =
        is_array ? length_or_zero(unit, value) : unit.out.value("trunc i64 {} to i32", unit.to_word(value));
    bits = unit.out.value("or i32 {}, {}", bits, size);
  }
  return unit.out.value("zext i32 {} to i64", bits);
}

bool is_timed(const vm::LoopSite& site) { return !site.has_given_up && site.usual_magnitude == 0; }

void call_leave(vm::LoopSite& site) noexcept { site.leave(); }

void report_exit(Unit& unit, vm::LoopSite& site) {
  const std::string timed = unit.load("ptr", address_of(&site.timed_thread), "site", "monotonic");
  const std::string report = unit.out.new_label();
  const std::string after = unit.out.new_label();
  const Flow before = unit.flow;
  unit.branch(unit.out.value("icmp ne ptr {}, %thread", timed), after, report, kAlmostAlways);
  unit.resume(report, before);
  unit.out.line("call void {}(ptr {}) nounwind memory(inaccessiblemem: readwrite)", address_of(&call_leave),
                address_of(&site));
  unit.out.line("br label %{}", after);
  unit.resume(after, before);
}

}  // namespace

// The interpreter has just popped the frame.
Ref receive_awaited_loops(Unit& unit, const vm::Method& method, const Body& body) {
  ir::Bits enclosing = 0;
  for (const vm::LoopSite* site : body.enclosing_sites) enclosing |= site->has_given_up ? 0 : bit_of(method, site);
  if (enclosing == 0) return nullptr;
  const std::string caller = unit.load("ptr", unit.offset("%thread", layout::kFrame), {});
  const std::string address = unit.offset(caller, layout::kAwaitedLoops - static_cast<int64_t>(sizeof(vm::Frame)));
  return with_bits(unit, ir::Op::And, unit.make(Type::Long, unit.load("i64", address, {})), enclosing);
}

// A long loop is compiled before it has ever ended, and would otherwise leave to the interpreter to do so.
bool Scope::must_report_exit(uint32_t branch_bci) const {
  return std::ranges::any_of(code_.loops, [&](const vm::LoopSite* site) {
    return is_timed(*site) && std::ranges::count(site->exits, branch_bci, &std::pair<uint32_t, uint32_t>::first) > 0;
  });
}

void Scope::meet_site(ir::BlockId from, ir::BlockId to, std::vector<Ref>& incoming) {
  const std::pair edge(fn_.terminator(from).bci, start_of(fn_, to));
  for (vm::LoopSite* left : code_.loops) {
    if (is_timed(*left) && std::ranges::count(left->exits, edge) > 0) report_exit(unit_, *left);
  }
  const auto found = std::ranges::find(code_.loops, start_of(fn_, to), &vm::LoopSite::header_bci);
  if (found == code_.loops.end() || (*found)->has_given_up || from == body_.outer_header) return;
  vm::LoopSite& site = **found;
  if (std::ranges::count(body_.enclosing_sites, &site) > 0) {
    if (!is_latch(fn_, from, site)) return leave_unless(test_ignores(unit_, site, "0"));
    const Ref awaited = with_bits(unit_, ir::Op::And, awaited_loops_, bit_of(method_, &site));
    return leave_unless(out_.value("icmp eq i64 {}, 0", awaited->text));
  }
  // At a loop's own entry point the interpreter has offered it already.
  const bool is_resuming =
      from == ir::kEntry && caller_ == nullptr && unit_.strategy.point->bci != vm::EntryPoint::kMethodStart;
  if (body_.loops.contains(to) && !is_resuming && !is_latch(fn_, from, site)) offer_loop(site, to, incoming);
}

// The interpreter then takes the edge itself.
void Scope::leave_unless(const std::string& condition) {
  const State* const state = unit_.flow.state;
  if (state == nullptr) return;
  State planned = *state;
  planned.is_planned = true;
  planned.exit_label.clear();
  unit_.flow.state = unit_.make_state(std::move(planned));
  unit_.guard(condition);
  unit_.flow.state = state;
}

// The site works on the frame as the header would find it, and changes only the slots that the loop carries.
void Scope::offer_loop(vm::LoopSite& site, ir::BlockId header, std::vector<Ref>& incoming) {
  const std::vector<ir::ValueId> phis = fn_.phis(header);
  const ir::Inst& state = fn_[fn_.blocks[header].insts[phis.size()]];
  if (state.op != ir::Op::State) return;
  const auto phi_in = [&](size_t slot) {
    return static_cast<size_t>(std::ranges::find(phis, state.operands[slot]) - phis.begin());
  };
  std::vector<Ref> slots(state.operands.size());
  std::vector<size_t> carried;
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (phi_in(slot) < phis.size()) {
      carried.push_back(slot);
      slots[slot] = incoming[phi_in(slot)];
    } else if (state.operands[slot] != ir::kNoValue) {
      slots[slot] = values_[state.operands[slot]];
    }
  }

  const std::string magnitude = magnitude_of(unit_, site, slots);
  // Even a call that is never made hides the first values of the loop's variables. The interpreter offers the rest.
  if (const uint32_t usual = site.usual_magnitude; usual != 0 && unit_.strategy.prunes && unit_.flow.state != nullptr) {
    return unit_.guard(out_.value("icmp ult i64 {}, {}", magnitude, usual));
  }
  const std::string after = out_.new_label();
  const Flow before = unit_.flow;
  // Where the call is made often, it dwarfs the spills around it.
  const std::string is_open = unit_.fork(test_ignores(unit_, site, magnitude), kAlmostAlways);
  std::vector<Arrival> arrivals = {unit_.jump(after, incoming)};
  unit_.resume(is_open, before);
  slots = call_site(site, std::move(slots), carried);
  for (const size_t slot : carried) incoming[phi_in(slot)] = slots[slot];
  arrivals.push_back(unit_.jump(after, incoming));
  incoming = unit_.merge(after, arrivals);
}

// Returns the slots as the site has left them.
std::vector<Ref> Scope::call_site(vm::LoopSite& site, std::vector<Ref> slots, const std::vector<size_t>& carried) {
  std::vector<std::string> words(method_.frame_slots);
  for (size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == nullptr) continue;
    words[slot] = slots[slot]->object != nullptr && !site.reads_objects ? "0" : unit_.to_word(slots[slot]);
  }
  unit_.fill_buffer(words);
  fill_record(unit_, site_here());
  const std::string offer = out_.value("call i32 {}(ptr %thread, ptr %record, ptr {}, ptr %buffer) nounwind",
                                       address_of(&vm::compiled::enter_loop), address_of(&site));
  for (const size_t slot : carried) {
    const std::string word = unit_.load("i64", unit_.offset("%buffer", static_cast<int64_t>(slot * 8)), "buffer");
    slots[slot] = unit_.make(slots[slot]->type, unit_.from_word(slots[slot]->type, word));
  }

  const vm::Insn* const body = code_.body_of_label(site.header_bci);
  const auto leave_if = [&](vm::Offer result, vm::Exit::Kind kind, Ref awaited_loops) {
    unit_.flow.state = unit_.make_state({caller_state_, &method_, body, kind, slots, locked_, awaited_loops, true});
    unit_.guard(out_.value("icmp ne i32 {}, {}", offer, static_cast<uint32_t>(result)));
  };
  leave_if(vm::Offer::Threw, vm::Exit::Kind::Throwing, awaited_loops_);
  leave_if(vm::Offer::Awaited, vm::Exit::Kind::At,
           with_bits(unit_, ir::Op::Or, awaited_loops_, bit_of(method_, &site)));
  unit_.flow.state = nullptr;
  unit_.keep_alive(caller_state_);
  return slots;
}

}  // namespace craton::jit
