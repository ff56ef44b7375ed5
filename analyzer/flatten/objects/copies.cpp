// System.arraycopy between primitive arrays, as a loop.

#include "analyzer/flatten/objects/heap.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Condition;
using ir::Element;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Kind = Referent::Kind;

constexpr int32_t kLongestUnrolled = 4;

// Empty if only a local variable's type could tell.
std::string_view declared_type(const HeapPlan& heap_plan, PathId id) {
  const Path& path = heap_plan.paths[id];
  if (path.step == Path::Step::Field) return path.field.info->descriptor;
  if (path.step != Path::Step::Element && path.step != Path::Step::Elements) return {};
  const std::string_view array = declared_type(heap_plan, path.parent);
  return array.starts_with('[') ? array.substr(1) : std::string_view();
}

}  // namespace

// Reference for anything but a primitive array, and Void if nothing is running and the code does not say.
Element Heap::primitive_element(const Referent& array) {
  if (array.klass == ClassId::None) {
    const std::string_view declared = array.kind == Kind::Member ? declared_type(members_.heap_plan, array.id) : "L";
    if (declared.empty()) return Element::Void;
    return declared.starts_with('[') ? classfile::type_of(declared.substr(1)) : Element::Reference;
  }
  for (const char letter : std::string_view("ZBCSIJFD")) {
    if (array.klass == world_.find_class(ClassId::None, std::string{'[', letter})) return static_cast<Element>(letter);
  }
  return Element::Reference;
}

void Heap::copy(const Origin& origin, const Span& from, const Span& to, ValueId count) {
  code_.emit(Op::CheckBounds, Type::Void, {count, code_.integer(INT32_MAX)});
  for_each_class(from.array, [&](const Referent& source) {
    return for_each_class(to.array, [&](const Referent& target) {
      const Element read = primitive_element(source);
      const Element written = primitive_element(target);
      if (read == Element::Reference || written == Element::Reference) {
        code_.abandon(Reason::Invoke, "it copies references with System.arraycopy", "copy them in a loop of its own");
      }
      if (read != written && read != Element::Void && written != Element::Void) throw DeadEnd{};
      const Element known = read != Element::Void ? read : written;
      copy_upward(origin, {Value::of(source), from.start}, {Value::of(target), to.start}, count,
                  known != Element::Void ? known : Element::Double);
      return Value{};
    });
  });
}

// A copy that would overwrite what it has yet to read is left to the CPU. A table that is written shares no row with
// another path, which the host checks for any loop.
void Heap::rule_out_overlap(const Span& from, const Span& to, ValueId count) {
  const Referent& source = from.array.cases[0];
  const Referent& target = to.array.cases[0];
  if (source.kind == target.kind && source.id == target.id) {
    const ValueId shift = code_.emit(Op::Sub, Type::Int, {to.start, from.start});
    ValueId overlaps = code_.to_flag(are_same(from.array, to.array));
    for (const ValueId test :
         {code_.compare(Condition::Gt, shift, code_.integer(0)), code_.compare(Condition::Lt, shift, count)}) {
      overlaps = code_.emit(Op::And, Type::Int, {overlaps, code_.to_flag(test)});
    }
    code_.require(code_.compare(Condition::Eq, overlaps, code_.integer(0)));
  } else if (source.kind == Kind::Member && target.kind == Kind::Member && source.number == ir::kNoValue &&
             target.number == ir::kNoValue) {
    code_.require(are_same(from.array, to.array), false);
  }
}

// Each element has its own bounds check, which is the form that the host can settle for all iterations at once.
void Heap::copy_upward(const Origin& origin, const Span& from, const Span& to, ValueId count, Element element) {
  const auto add = [&](ValueId a, ValueId b) { return code_.emit(Op::Add, Type::Int, {a, b}); };
  const ValueId source_length = length_of(from.array).id;
  const ValueId target_length = length_of(to.array).id;
  code_.emit(Op::CheckBounds, Type::Void, {from.start, add(source_length, code_.integer(1))});
  code_.emit(Op::CheckBounds, Type::Void, {to.start, add(target_length, code_.integer(1))});
  rule_out_overlap(from, to, count);

  const auto copy_one = [&](ValueId offset) {
    const ValueId read_at = add(from.start, offset);
    const ValueId written_at = add(to.start, offset);
    code_.emit(Op::CheckBounds, Type::Void, {read_at, source_length});
    code_.emit(Op::CheckBounds, Type::Void, {written_at, target_length});
    put_element(origin, to.array, written_at, element, get_element(from.array, read_at, element, false));
  };
  if (const ir::Bits known = code_.fn.constant(count).value_or(-1); known >= 0 && known <= kLongestUnrolled) {
    for (int32_t offset = 0; offset < known; ++offset) copy_one(code_.integer(offset));
    return;
  }

  LoopShapes shapes;
  ++code_.depth;
  const Arrival header = code_.open_loop({code_.primitive(code_.integer(0))}, shapes);
  const ValueId offset = header.values[0].id;
  Flow after = code_.branch(code_.compare(Condition::Lt, offset, count));
  copy_one(offset);
  code_.close_loop(header, {code_.primitive(add(offset, code_.integer(1)))}, shapes);
  code_.flow = std::move(after);
  --code_.depth;
}

}  // namespace craton::analyzer::flat
