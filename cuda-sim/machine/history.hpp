#pragma once

#include <bit>
#include <cstdint>

#include "cuda-sim/base/lazy_array.hpp"

namespace craton::sim {

enum class AccessKind : uint8_t { Read, NonCoherentRead, StrongRead, Write, StrongWrite, Atomic };

constexpr bool is_write(AccessKind kind) { return kind >= AccessKind::Write; }

// Volatile and atomic accesses never race with each other.
constexpr bool is_strong(AccessKind kind) { return kind == AccessKind::StrongRead || kind >= AccessKind::StrongWrite; }

struct Access {
  uint32_t thread;  // counted through the whole grid
  uint32_t time;    // of the launch's clock, which ticks when threads synchronise; 0 for no access
  uint32_t line : 24;
  AccessKind kind : 8;
};

// The latest accesses to each part of a region during one launch. They reveal a race whichever of its two accesses
// happens to run first.
class History {
 public:
  // Records an access and returns an earlier one that conflicts with it, if any.
  // `follows(earlier)` tells whether the new access is ordered after an earlier one.
  template <class Follows>
  const Access* record(size_t region_size, size_t offset, size_t size, Access access, const Follows& follows) {
    unsigned shift = std::countr_zero(size | offset);
    if (shift < shift_) split(region_size, shift);
    bool writes = is_write(access.kind);
    Cells& own = writes ? writes_ : reads_;
    if (!own) own = Cells(region_size >> shift_);
    for (size_t i = offset >> shift_; i < (offset + size) >> shift_; ++i) {
      const Access* conflict = writes_ ? writes_[i].find_conflict(access, follows) : nullptr;
      if (conflict == nullptr && writes && reads_) conflict = reads_[i].find_conflict(access, follows);
      if (conflict != nullptr) return conflict;
      own[i].add(access, follows);
    }
    return nullptr;
  }

 private:
  // Two reads, or two writes, that are not ordered with each other: a thread that made one is a stranger to the other.
  struct Cell {
    Access first;
    Access rival;

    template <class Follows>
    const Access* find_conflict(Access access, const Follows& follows) const {
      for (const Access* earlier : {&first, &rival}) {
        if (earlier->time == 0) break;
        if (earlier->kind == AccessKind::NonCoherentRead || access.kind == AccessKind::NonCoherentRead) return earlier;
        if (!(is_strong(earlier->kind) && is_strong(access.kind)) && !follows(*earlier)) return earlier;
      }
      return nullptr;
    }

    template <class Follows>
    void add(Access access, const Follows& follows) {
      if (first.kind == AccessKind::NonCoherentRead) return;  // That one already forbids every write.
      bool supersedes = first.time == 0 || access.kind == AccessKind::NonCoherentRead || follows(first);
      (supersedes ? first : rival) = access;
    }
  };
  using Cells = LazyArray<Cell>;

  // A cell covers as many bytes as the narrowest access so far.
  void split(size_t region_size, unsigned shift) {
    for (Cells* cells : {&reads_, &writes_}) {
      if (!*cells) continue;
      Cells finer(region_size >> shift);
      for (size_t i = 0; i < region_size >> shift; ++i) {
        const Cell& coarse = (*cells)[i >> (shift_ - shift)];
        if (coarse.first.time != 0) finer[i] = coarse;
      }
      *cells = std::move(finer);
    }
    shift_ = shift;
  }

  Cells reads_;
  Cells writes_;
  unsigned shift_ = 4;  // The widest access has 16 bytes.
};

}  // namespace craton::sim
