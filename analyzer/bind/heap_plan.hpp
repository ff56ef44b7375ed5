#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/bind/binding.hpp"
#include "analyzer/hints/world.hpp"
#include "analyzer/kernel/host_code.hpp"

// How the heap is laid out for a flattened loop, whose plans see a frame of primitives and primitive arrays alone.
namespace craton::analyzer {

using PathId = uint32_t;
using InputId = uint32_t;  // A slot of that frame.
inline constexpr PathId kStatics = 0;
inline constexpr InputId kNoInput = UINT32_MAX;

// The most bytes that a kernel can index as one array. A longer raw range is seen through windows of this size.
inline constexpr int64_t kBytesOfWindow = INT32_MAX;

// A raw range is memory that Java reaches by address: that of a segment, a direct buffer or a view of bytes.
struct RangeKind {
  bool is_segment = false;
  bool maps_file = false;
  bool needs_windows = false;

  bool operator==(const RangeKind&) const = default;
};

// What a ValueLayout says of an access to a segment.
struct ValueLayout {
  ir::Element carrier;
  int64_t alignment;
  bool is_big_endian = false;

  bool operator==(const ValueLayout&) const = default;
};

// What the members of a path are at one entry to the loop. Absent ones do not count.
struct Inspection {
  static constexpr size_t kMostClasses = 6;
  enum class Nulls : uint8_t { None, AtEnd, Anywhere };

  Nulls nulls = Nulls::None;
  std::vector<ClassId> classes;  // The commonest. There are none if nothing is running.
  bool has_other_classes = false;
  bool is_rectangular = true;  // Those that are arrays have one length.
  // The rest is of an object that is no table's.
  RangeKind range = {};
  uint8_t alignment = 8;  // The largest size of element that the range's address suits.
  std::optional<ValueLayout> layout = {};
};

// A way from the frame to the same object in every iteration, or to a table of objects that are told apart by position.
// A position is absent if it pads a short array, or if its parent there is null or lacks the field.
struct Path {
  enum class Step : uint8_t {
    Statics,   // A stand-in for the owner of all static fields.
    Slot,      // Of the method's frame.
    Field,     // Of each member of the parent, at the same position.
    Element,   // The one at `subscript`. The parent is no table.
    Elements,  // Element i of the parent's member p is at p * the parent's Stride + i.
    Unknown,   // Results of calls whose targets only a running program can tell.
  };
  // What the code takes for granted, so that an entry of which it is not true needs other code.
  struct Expectation {
    Inspection::Nulls nulls = Inspection::Nulls::Anywhere;  // At the worst.
    bool is_null = false;
    bool only_known_classes = false;
    bool is_rectangular = false;
    uint8_t alignment = 0;  // At the least. Unless it is 0, `range` counts too.
    RangeKind range = {};
    std::optional<ValueLayout> layout = {};
  };

  Step step = Step::Statics;
  PathId parent = kStatics;
  uint32_t slot = 0;
  Field field = {};
  HostCode subscript_code = {};  // Over the inputs.
  HostId subscript = 0;
  bool is_table = false;
  std::string name = {};

  bool is_used = false;
  std::vector<ClassId> known_classes = {};
  Expectation expects = {};
};

struct Input {
  enum class Kind : uint8_t {
    Slot,     // A primitive in the method's frame.
    Counter,  // Zero, and carried: the iterations made since the loop was entered.
    Derived,  // What `subscript` comes to when the loop is entered. It may be carried.
    // For a table, each of these three is a column: an array with an element for each position.
    Field,
    Identity,  // A long that only the same object has.
    // The array itself, or for a table all its members' elements: element i of member p is at p * Pitch + i, or if
    // `is_transposed` at i * Pitch + p.
    Array,
    // Never for tables.
    Element,  // The one at `subscript` of a primitive array, as a scalar.
    // A raw range as an array, from the byte that the Derived input in `slot` names, if there is one. It is empty if
    // Java would refuse the accesses whatever their offsets, so that each fails a bounds check and the CPU throws.
    Memory,
    // Zeros, for the kernel to add to in place of atomic counters: one for `field` of each member, or without a field
    // for each element of the array. They go to the counters in the order of `slot`.
    Increments,
    // For tables alone.
    // That of the Array in `slot`: the Stride, or the number of positions. Nothing but its subscripts uses it, so they
    // can be taken apart again.
    Pitch,
    Stride,   // The length of the longest member.
    Filled,   // The positions before the first null.
    Lengths,  // A column.
    Kinds,    // A column of 0 for null, 1 + the index of a known class, or -1.
    Output,   // A column of zeros, for the kernel to describe objects in.
    Scratch,  // An array for arrays that live within an iteration.
  };

  Kind kind = Kind::Slot;
  PathId path = kStatics;
  uint32_t slot = 0;  // For Derived, Element, Output and Scratch, any number that tells them apart.
  Field field = {};
  ir::Element element = ir::Element::Void;  // Of a scalar too. Void for an Array that is only measured.
  HostCode subscript_code = {};             // Over the inputs.
  HostId subscript = 0;

  bool is_used = false;
  bool is_written = false;  // A scalar that is written is carried from iteration to iteration.
  bool is_transposed = false;
  bool is_kept = false;              // Scratch from which the host makes arrays.
  int64_t alignment = 1;             // The most that a layout asks of a Memory.
  std::optional<bool> is_zero = {};  // What the code takes for granted of a Derived input.
};

// How the host makes a value from Output columns, at one position.
struct Materialization {
  struct Case {
    enum class Kind : uint8_t { Null, Member, Object, Box, Array };
    Kind kind;
    int32_t code;
    PathId path = kStatics;  // Member
    InputId position = kNoInput;
    ClassId klass = ClassId::None;  // Object, Box and Array
    std::vector<Field> fields = {};
    std::vector<Materialization> parts = {};  // The fields, or the elements.
  };

  InputId column = kNoInput;  // The primitive, or the code of the case if there are several.
  std::vector<Case> cases;
};

// The references that a loop stores at the positions of a table.
struct Output {
  PathId path;
  InputId which;  // A column of 0, or 1 + the index in `stores`.
  std::vector<Materialization> stores;
};

struct HeapPlan {
  std::vector<Path> paths;  // A parent comes before its children.
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  // The code does without these, as they were not yet initialised. Once one is, better code can be had.
  std::vector<ClassId> awaited;
  // The code uses these, which were still being initialised by the thread that asked.
  std::vector<ClassId> borrowed;
  std::vector<Method> callees;  // The code is right, or the rejection holds, until an agent redefines one of these.
  bool has_unlinked = false;    // It does without a class or member that may yet turn up.
  bool is_of_stream = false;    // Java may give its iterations to any threads.
  bool has_own_lanes = false;   // As in a KernelPlan.
};

// A thread at an entry to the loop.
class Inspector {
 public:
  enum class Readiness : uint8_t { Uninitialized, InitializingHere, Initialized };

  virtual ~Inspector() = default;

  // The heap plan only ever grows between calls.
  virtual Inspection inspect(const HeapPlan& heap_plan, PathId path) = 0;
  virtual uint64_t inspect_scalar(const HeapPlan& heap_plan, InputId input) = 0;
  virtual Readiness readiness_of(ClassId klass) = 0;
};

}  // namespace craton::analyzer
