// Barriers and warp operations. Each has two steps: a thread arrives with an offer, and once the others are there,
// the instruction's `then` computes its result from their offers.
// The slots are: result, predicate result, offer, and then the mask or barrier last.

#include "cuda-sim/isa/handler.hpp"
#include "cuda-sim/machine/block.hpp"

namespace craton::sim {
namespace {

constexpr size_t kOfferSlot = 2;
constexpr size_t kWaitsForSlot = 5;
constexpr uint32_t kBarriers = 16;

void make_offer(const Instruction& instruction, Thread& thread) {
  thread.waits_for = thread[instruction.slots[kWaitsForSlot]].defined_as("a mask or a barrier's number");
  thread.offer = thread[instruction.slots[kOfferSlot]];
  if (instruction.operand_negated) thread.offer.bits ^= 1;
}

const Instruction* arrive_in_warp(const Instruction& instruction, Thread& thread) {
  make_offer(instruction, thread);
  if ((thread.waits_for >> thread.lane() & 1) == 0) {
    violate(CUDA_ERROR_LAUNCH_FAILED, "bad mask: {:#010x} lacks the caller's own lane", thread.waits_for);
  }
  return thread.wait(instruction, Thread::State::AtWarpOperation);
}

const Instruction* arrive_in_block(const Instruction& instruction, Thread& thread) {
  make_offer(instruction, thread);
  if (thread.waits_for >= kBarriers)
    violate(CUDA_ERROR_ILLEGAL_INSTRUCTION, "there is no barrier {}", thread.waits_for);
  return thread.wait(instruction, Thread::State::AtBarrier);
}

const Instruction* deliver(const Instruction& instruction, Thread& thread, Value result) {
  thread[instruction.slots[0]] = result;
  return &instruction + 1;
}

// Folds the offers of the lanes that have met: `combine(so_far, offer, lane)`.
template <class Combine>
Value fold_offers(const Thread& thread, uint64_t initial, Combine combine) {
  Value result{initial};
  for (uint32_t rest = thread.warp.group; rest != 0; rest &= rest - 1) {
    uint32_t lane = std::countr_zero(rest);
    Value offer = thread.warp.lanes[lane].offer;
    result = {combine(result.bits, offer.bits, lane), std::max(result.poison, offer.poison)};
  }
  return result;
}

enum class Shuffle : uint8_t { Up, Down, Butterfly, Index };

template <Shuffle kShuffle>
const Instruction* shuffle(const Instruction& instruction, Thread& thread) {
  int lane = static_cast<int>(thread.lane());
  int distance = static_cast<int>(thread[instruction.slots[3]].defined_as("a lane number") % kWarpSize);
  uint64_t control = thread[instruction.slots[4]].defined_as("a lane number");
  int segment = static_cast<int>((control >> 8) % kWarpSize);
  int bound = (lane & segment) | (static_cast<int>(control % kWarpSize) & ~segment);
  const int sources[] = {lane - distance, lane + distance, lane ^ distance, (lane & segment) | (distance & ~segment)};
  int source = sources[static_cast<size_t>(kShuffle)];
  bool is_in_range = kShuffle == Shuffle::Up ? source >= bound : source <= bound;
  if (!is_in_range) source = lane;
  thread[instruction.slots[1]] = {is_in_range ? 1U : 0U};
  bool is_present = (thread.warp.group >> source & 1) != 0;
  Value absent{0, make_poison(Cause::AbsentLane, instruction.line)};
  return deliver(instruction, thread, is_present ? thread.warp.lanes[source].offer : absent);
}

enum class Vote : uint8_t { All, Any, Uniform, Ballot };

template <Vote kVote>
const Instruction* vote(const Instruction& instruction, Thread& thread) {
  Value ballot =
      fold_offers(thread, 0, [](uint64_t all, uint64_t offer, uint32_t lane) { return all | offer << lane; });
  bool all = ballot.bits == thread.warp.group;
  bool any = ballot.bits != 0;
  const uint64_t results[] = {all, any, all || !any, ballot.bits};
  return deliver(instruction, thread, {results[static_cast<size_t>(kVote)], ballot.poison});
}

const Instruction* match_any(const Instruction& instruction, Thread& thread) {
  auto add_if_equal = [&](uint64_t all, uint64_t offer, uint32_t lane) {
    return extend(offer ^ thread.offer.bits, instruction.type) == 0 ? all | 1U << lane : all;
  };
  return deliver(instruction, thread, fold_offers(thread, 0, add_if_equal));
}

const Instruction* reduce(const Instruction& instruction, Thread& thread) {
  uint32_t first = std::countr_zero(thread.warp.group);
  auto combine = [&](uint64_t so_far, uint64_t offer, uint32_t lane) {
    auto a = static_cast<int64_t>(so_far);
    auto b = static_cast<int64_t>(extend(offer, instruction.type));
    const int64_t results[] = {a + b, std::min(a, b), std::max(a, b), a & b, a | b, a ^ b};
    return static_cast<uint64_t>(lane == first ? b : results[instruction.mode]);
  };
  return deliver(instruction, thread, fold_offers(thread, 0, combine));
}

// Alone among the warp operations, it orders the memory accesses of the lanes that meet.
const Instruction* synchronize_warp(const Instruction& instruction, Thread& thread) {
  Warp& warp = thread.warp;
  warp.sync_times.resize(kWarpSize * kWarpSize);
  ++thread.grid.time;
  for (uint32_t rest = warp.group; rest != 0; rest &= rest - 1) {
    warp.sync_times[thread.lane() * kWarpSize + std::countr_zero(rest)] = thread.grid.time;
  }
  return &instruction + 1;
}

enum class Tally : uint8_t { None, Count, All, Any };

template <Tally kTally>
const Instruction* pass_barrier(const Instruction& instruction, Thread& thread) {
  Value votes = thread.block.votes;
  const uint64_t results[] = {0, votes.bits, votes.bits == thread.block.arrivals, votes.bits != 0};
  return deliver(instruction, thread, {results[static_cast<size_t>(kTally)], votes.poison});
}

void finish_warp_operation(Decoder& decoder, Handler then) {
  decoder.require("sync");
  decoder.skip_to(kWaitsForSlot);
  decoder.source(kB32);
  decoder.instruction.run = arrive_in_warp;
  decoder.instruction.then = then;
}

void decode_shfl(Decoder& decoder) {
  constexpr Handler kHandlers[] = {shuffle<Shuffle::Up>, shuffle<Shuffle::Down>, shuffle<Shuffle::Butterfly>,
                                   shuffle<Shuffle::Index>};
  decoder.destination_and_predicate(decoder.take_type("b32"));
  for (int i = 0; i < 3; ++i) decoder.source(kB32);
  finish_warp_operation(decoder, kHandlers[decoder.require_any("up down bfly idx")]);
}

void decode_vote(Decoder& decoder) {
  constexpr Handler kHandlers[] = {vote<Vote::All>, vote<Vote::Any>, vote<Vote::Uniform>, vote<Vote::Ballot>};
  size_t kind = decoder.require_any("all any uni ballot");
  decoder.destination(decoder.take_type(static_cast<Vote>(kind) == Vote::Ballot ? "b32" : "pred"));
  decoder.skip_to(kOfferSlot);
  decoder.negatable_predicate();
  finish_warp_operation(decoder, kHandlers[kind]);
}

void decode_match(Decoder& decoder) {
  decoder.require("any");
  decoder.destination(kB32);
  decoder.skip_to(kOfferSlot);
  decoder.source(decoder.instruction.type = decoder.take_type("b32 b64"));
  finish_warp_operation(decoder, match_any);
}

void decode_redux(Decoder& decoder) {
  decoder.require_architecture(80);
  decoder.instruction.mode = decoder.require_any("add min max and or xor");
  Type type = decoder.instruction.type = decoder.take_type(decoder.instruction.mode < 3 ? "u32 s32" : "b32");
  decoder.destination(type);
  decoder.skip_to(kOfferSlot);
  decoder.source(type);
  finish_warp_operation(decoder, reduce);
}

// With no lockstep, a lane is active alone.
void decode_activemask(Decoder& decoder) {
  decoder.destination(decoder.take_type("b32"));
  decoder.instruction.run = [](const Instruction& instruction, Thread& thread) {
    return deliver(instruction, thread, {1U << thread.lane()});
  };
}

void decode_barrier(Decoder& decoder) {
  if (decoder.take("warp")) return finish_warp_operation(decoder, synchronize_warp);
  constexpr Handler kHandlers[] = {pass_barrier<Tally::None>, pass_barrier<Tally::Count>, pass_barrier<Tally::All>,
                                   pass_barrier<Tally::Any>};
  Instruction& instruction = decoder.instruction;
  decoder.take("cta");
  if (decoder.opcode() == "bar" || decoder.take("aligned")) instruction.mode = kAlignedBarrier;
  auto tally = static_cast<Tally>(decoder.require_any("sync red") == 0 ? 0 : 1 + decoder.require_any("popc and or"));
  if (tally != Tally::None) decoder.destination(decoder.take_type(tally == Tally::Count ? "u32" : "pred"));
  const ptx::Operand& number = decoder.take_operand();
  decoder.skip_to(kOfferSlot);
  tally == Tally::None ? decoder.push(kTrueSlot) : decoder.negatable_predicate();
  if (decoder.has_operand()) decoder.refuse("a barrier for part of a block is not supported");
  decoder.skip_to(kWaitsForSlot);
  decoder.source(number, kU32);
  instruction.run = arrive_in_block;
  instruction.then = kHandlers[static_cast<size_t>(tally)];
}

constexpr Opcode kOpcodes[] = {
    {"shfl", decode_shfl},   {"vote", decode_vote},       {"match", decode_match},           {"redux", decode_redux},
    {"bar", decode_barrier}, {"barrier", decode_barrier}, {"activemask", decode_activemask},
};

}  // namespace

std::span<const Opcode> synchronization_opcodes() { return kOpcodes; }

}  // namespace craton::sim
