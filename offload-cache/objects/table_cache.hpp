// To learn that a table's rows are distinct and equally long, each must be visited, which may take as long as a sweep
// over them. But no object ever moves or changes its class or length. So what has been learnt holds until the table has
// other members, which one look at the table tells, or until a collection may have given their addresses to others.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "classfile/class_file.hpp"
#include "offload-cache/kernels/column.hpp"
#include "support/thread_pool.hpp"

namespace craton::offload {

// Each is worked out at its first need.
struct TableFacts {
  std::optional<bool> overlaps(uint64_t serial_of_other) const;
  void note_overlap(uint64_t serial_of_other, bool overlaps);

  uint64_t serial = 0;  // No other set of members has had it.
  int32_t stride = -1;  // The length of the longest member.
  bool is_rectangular = true;
  int64_t filled = -1;                                        // The positions before the first null.
  std::optional<bool> ends_in_nulls = {};                     // All later ones are null too.
  std::optional<std::vector<const vm::Class*>> classes = {};  // If there are many, only some.
  const vm::Class* sole_class = nullptr;
  std::optional<bool> has_repeats = {};
  std::optional<SlabTable> in_slab = {};  // It has no slab if they are not. Their order is no fact.
  std::vector<std::pair<uint64_t, bool>> known_overlaps = {};
};

struct Table {
  std::vector<vm::Object*> members;
  TableFacts facts;
};

// It only finds a likely candidate.
struct TableKey {
  const vm::Object* first_holder = nullptr;
  const classfile::FieldInfo* field = nullptr;
  size_t positions = 0;

  bool operator==(const TableKey&) const = default;
};

// Takes a table out of the cache, or starts a new one, and brings it up to date. Every position must be given. It is
// for Java code, with no safepoint until the members are roots.
class TableUpdate {
 public:
  explicit TableUpdate(const TableKey& key);

  void set(size_t position, vm::Object* member) {
    if (table_.members[position] != member) replace(position, member);
  }
  // The pool may be null.
  void copy(size_t first, std::span<vm::Object* const> in_heap, ThreadPool* pool);
  // The facts survive if a few members have only changed places, as the rows of an elimination do.
  Table finish() &&;

 private:
  static constexpr size_t kMostMoves = 8;

  void copy_alone(size_t first, std::span<vm::Object* const> in_heap);
  void replace(size_t position, vm::Object* member);

  Table table_;
  size_t changes_ = 0;
  std::array<vm::Object*, kMostMoves> gone_ = {};
  std::array<vm::Object*, kMostMoves> come_ = {};
};

// For Java code, with no safepoint since the members were roots. The cache keeps nothing alive.
void remember_table(const TableKey& key, Table table) noexcept;

}  // namespace craton::offload
