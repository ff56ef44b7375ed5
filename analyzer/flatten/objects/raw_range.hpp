#pragma once

#include "analyzer/flatten/objects/members.hpp"

// Buffers and segments end in an access at an address. It becomes one to an array that lies over their memory.
namespace craton::analyzer::flat {

// A value that times `divisor` is `value`, modulo 2^32 at least, if the way in which that is computed shows one.
ir::ValueId quotient_of(Code& code, ir::ValueId value, int64_t divisor, int depth = 8);
// The same, if but for terms that the host knows, and their sum is a multiple too at this entry.
ir::ValueId quotient_at_entry(Code& code, Members& members, ir::ValueId value, int32_t divisor);

// Where one access goes: to one element, or to several narrower ones, the lowest first.
class RawPlace {
 public:
  // `count` units of `size` bytes, which is no more than the access has.
  struct Offset {
    ir::ValueId count;  // An Int.
    int32_t size;
  };
  struct Range {
    PathId path;
    bool is_segment = false;
    InputId origin = kNoInput;  // Of its window.
  };

  RawPlace(Code& code, Members& members, Range range, Offset offset, ir::Element element);

  InputId memory() const { return memory_; }
  // That of the same access, so many of its sizes further on.
  RawPlace after(int32_t accesses) const;
  void check_bounds();
  // `is_big_endian` is a flag.
  ir::ValueId load(ir::ValueId is_big_endian);
  void store(ir::ValueId value, ir::ValueId is_big_endian);

 private:
  ir::Element unit() const { return members_.heap_plan.inputs[memory_].element; }
  ir::ValueId index_of(int32_t part);
  ir::ValueId in_order(ir::ValueId value, ir::ValueId is_big_endian);

  Code& code_;
  Members& members_;
  const ir::Element element_;
  const InputId memory_;
  const int32_t parts_;
  ir::ValueId index_;
};

}  // namespace craton::analyzer::flat
