// The Vector API, translated from its specification a lane at a time. As with segments, each check may be stricter than
// Java's, and a call that Java would refuse is left to the CPU.

#include <algorithm>
#include <cctype>

#include "analyzer/flatten/translator.hpp"
#include "analyzer/flatten/vector_lanes.hpp"
#include "ir/vectors/operators.hpp"

namespace craton::analyzer::flat {
namespace {

using ir::Condition;
using ir::Element;
using ir::Op;
using ir::Type;
using ir::ValueId;
using ir::Vec;

constexpr uint16_t kJava22 = 66;
constexpr int32_t kMostLanes = 64;

// The operators that kernels have, by their names in the API. Those of `Math` are not listed.
struct Operator {
  enum class For : uint8_t { All, Integers, Floats };

  std::string_view name;
  For elements = For::All;
  std::string_view code = name;  // As ir/vectors/operators.hpp has it.
};
using enum Operator::For;
constexpr Operator kOperators[] = {{"ADD"},
                                   {"SUB"},
                                   {"MUL"},
                                   {"DIV"},
                                   {"MIN"},
                                   {"MAX"},
                                   {"NEG"},
                                   {"ABS"},
                                   {"SQRT", Floats},
                                   {"FMA", Floats},
                                   {"AND", Integers},
                                   {"OR", Integers},
                                   {"XOR", Integers},
                                   {"NOT", Integers},
                                   {"AND_NOT", Integers},
                                   {"LSHL", Integers, "LSHIFT"},
                                   {"ASHR", Integers, "RSHIFT"},
                                   {"LSHR", Integers, "URSHIFT"},
                                   {"ROL", Integers, "LROTATE"},
                                   {"ROR", Integers, "RROTATE"},
                                   {"BIT_COUNT", Integers},
                                   {"REVERSE", Integers},
                                   {"LEADING_ZEROS_COUNT", Integers, "LZ_COUNT"},
                                   {"TRAILING_ZEROS_COUNT", Integers, "TZ_COUNT"},
                                   {"UMIN", Integers},
                                   {"UMAX", Integers},
                                   {"SADD", Integers},
                                   {"SSUB", Integers},
                                   {"SUADD", Integers},
                                   {"SUSUB", Integers}};

std::string in_case(std::string_view name, int (*change)(int)) {
  std::string changed(name);
  std::ranges::transform(changed, changed.begin(), [&](unsigned char letter) { return change(letter); });
  return changed;
}

bool is_floating(Element element) { return ir::is_floating(ir::type_of(element)); }

}  // namespace

// Takes the arguments one after another, as their types say.
class Translator::VectorCall {
 public:
  VectorCall(Translator& translator, const Method& method, Values arguments)
      : translator_(translator),
        code_(translator.code_),
        heap_(translator.heap_),
        objects_(code_, translator.world_, translator.members_, heap_),
        out_(code_),
        method_(method),
        name_(method.info->name),
        descriptor_(classfile::split_method_descriptor(method.info->descriptor)),
        arguments_(arguments),
        first_(method.is(classfile::kStatic) ? 0 : 1),
        next_(first_) {}

  Value translate() {
    const std::string_view holder = translator_.world_.file_of(method_.holder)->name;
    Value result;
    if (holder.ends_with("/VectorSpecies")) {
      species_ = objects_.species_of(arguments_[0]);
      result = call_on_species();
    } else if (method_.is(classfile::kStatic)) {
      if (!is_next("VectorSpecies;") || !holder.ends_with("Vector")) refuse();
      species_ = objects_.species_of(take());
      if (species_.element != element_of_vectors(holder.substr(kVectorApi.size()))) refuse();
      result = objects_.close(make_vector());
    } else if (holder.ends_with("Vector") || holder.ends_with("/VectorMask")) {
      self_ = objects_.open(arguments_[0]);
      species_ = self_.species;
      result = self_.is_mask ? call_on_mask() : call_on_vector();
    } else {
      refuse();
    }
    if (next_ != arguments_.size()) refuse();
    return result;
  }

 private:
  using Mask = std::optional<LaneList>;

  [[noreturn]] void refuse() const {
    code_.abandon(Reason::Invoke, "it calls " + name_of(translator_.world_, method_) + " in a way that kernels lack",
                  kMoveTheCall);
  }

  std::string_view next_type() const { return next_ < arguments_.size() ? descriptor_.parameters[next_ - first_] : ""; }
  bool is_next(std::string_view end_of_type) const { return next_type().ends_with(end_of_type); }
  const Value& take() {
    if (next_ == arguments_.size()) refuse();
    return arguments_[next_++];
  }
  LaneList take_lanes() {
    LaneList list = objects_.open(take());
    if (list.species != species_) refuse();
    return list;
  }
  Mask take_mask() { return is_next("VectorMask;") ? Mask(take_lanes()) : std::nullopt; }
  // A long must be exact as an element.
  Vec take_number() {
    const Vec given = {arguments_[next_].id, {classfile::type_of(next_type()), 1}};
    const Vec number = out_.cast(given, species_.element);
    if (given.element() != species_.element)
      code_.require(code_.compare(Condition::Eq, out_.cast(number, given.element()).id, given.id));
    take();
    return number;
  }
  LaneList take_operand() { return next_type().size() == 1 ? splat(take_number().id) : take_lanes(); }

  LaneList each_lane(const std::function<ValueId(int)>& number, bool is_mask = false) const {
    return LaneList::make(species_, number, is_mask);
  }
  LaneList splat(ValueId number, bool is_mask = false) const {
    return each_lane([&](int) { return number; }, is_mask);
  }
  ValueId zero() const { return code_.zero(species_.element).id; }
  ValueId add(ValueId number, int32_t more) const {
    const Type type = code_.fn[number].type;
    return code_.emit(Op::Add, type, {number, code_.constant(type, more)});
  }
  ValueId select(ValueId condition, ValueId if_so, ValueId otherwise) const {
    return code_.emit(Op::Select, code_.fn[if_so].type, {condition, if_so, otherwise});
  }
  ValueId is_set(const LaneList& mask, int lane) const {
    return code_.compare(Condition::Ne, mask.lanes[lane], code_.integer(0));
  }
  ValueId where(const Mask& mask, int lane, ValueId if_set, ValueId otherwise) const {
    return mask ? select(is_set(*mask, lane), if_set, otherwise) : if_set;
  }
  ValueId only_where(const Mask& mask, int lane, const std::function<ValueId()>& action) const {
    if (!mask) return action();
    const auto arm = [&](size_t way) { return code_.primitive(way == 0 ? action() : zero()); };
    return code_.choose(2, [&](size_t) { return is_set(*mask, lane); }, arm).id;
  }
  void check_below(ValueId index, ValueId limit) const { code_.emit(Op::CheckBounds, Type::Void, {index, limit}); }
  ValueId pick(ValueId index, int count, const std::function<ValueId(int)>& choice) const {
    check_below(index, code_.integer(count));
    if (const std::optional<ir::Bits> known = code_.fn.constant(index))
      return choice(static_cast<int>(std::clamp<ir::Bits>(*known, 0, count - 1)));
    ValueId result = choice(0);
    for (int i = 1; i < count; ++i)
      result = select(code_.compare(Condition::Eq, index, code_.integer(i)), choice(i), result);
    return result;
  }
  Value integer(int32_t value) const { return code_.primitive(code_.integer(value)); }

  Value call_on_species() {
    if (name_ == "length") return integer(species_.count);
    if (name_ == "vectorByteSize") return integer(species_.bytes());
    if (name_ == "vectorBitSize") return integer(8 * species_.bytes());
    if (name_ == "elementSize") return integer(8 * classfile::size_of(species_.element));
    if (name_ == "maskAll") return objects_.close(splat(take().id, true));
    if (name_ == "indexInRange") return objects_.close(lanes_in_range());
    if (name_ == "zero" || name_ == "broadcast") return objects_.close(make_vector());
    if (name_ != "loopBound") refuse();
    const Value& length = take();
    return code_.primitive(code_.emit(Op::And, length.type, {length.id, code_.constant(length.type, -species_.count)}));
  }

  LaneList lanes_in_range() {
    if (!is_next("I")) refuse();
    const ValueId offset = take().id;
    const ValueId limit = take().id;
    for (const ValueId bound : {offset, limit}) check_below(bound, code_.integer(INT32_MAX - kMostLanes));
    return each_lane([&](int lane) { return code_.to_flag(code_.compare(Condition::Lt, add(offset, lane), limit)); },
                     true);
  }

  LaneList make_vector() {
    if (name_ == "zero") return splat(zero());
    if (name_ == "broadcast") return take_operand();
    if (name_ == "fromArray") return load_from_array();
    if (name_ != "fromMemorySegment") refuse();
    const auto [places, is_big_endian] = take_places();
    return each_lane([&](int lane) { return RawPlace(places[lane]).load(is_big_endian); });
  }

  ValueId read(const Value& array, ValueId index, Element element) {
    check_below(index, heap_.length_of(array).id);
    return heap_.get_element(array, index, element, false).id;
  }

  LaneList load_from_array() {
    const Value array = code_.non_null(take());
    const ValueId offset = take().id;
    if (is_next("[I") && !ir::is_narrow(species_.element)) {
      const Value& map = take();
      const ValueId start = take().id;
      return each_lane([&](int lane) {
        const ValueId place = read(map, add(start, lane), Element::Int);
        return read(array, code_.emit(Op::Add, Type::Int, {offset, place}), species_.element);
      });
    }
    const Mask mask = take_mask();
    if (mask) check_below(offset, code_.integer(INT32_MAX));
    return each_lane([&](int lane) {
      return only_where(mask, lane, [&] { return read(array, add(offset, lane), species_.element); });
    });
  }

  // Java stores no lane unless it can store all.
  void store_to_array() {
    const Value array = code_.non_null(take());
    const ValueId offset = take().id;
    const Mask mask = take_mask();
    if (mask) check_below(offset, code_.integer(INT32_MAX));
    for (const bool stores : {false, true}) {
      each_lane([&](int lane) {
        return only_where(mask, lane, [&] {
          const ValueId index = add(offset, lane);
          check_below(index, heap_.length_of(array).id);
          if (stores)
            heap_.put_element(translator_.origin(), array, index, species_.element, code_.primitive(self_.lanes[lane]));
          return zero();
        });
      });
    }
  }

  // Of the lanes in a segment, all checked, and a flag for the order of their bytes.
  std::pair<std::vector<RawPlace>, ValueId> take_places() {
    const Value& segment = take();
    const ValueId offset = take().id;
    const ValueId is_big_endian = code_.integer(objects_.is_big_endian(take()) ? 1 : 0);
    const RawPlace first = translator_.place_in_segment(segment, {species_.element, 1}, offset, false, species_.count);
    if (translator_.world_.file_of(method_.holder)->major_version < kJava22)
      refuse_other_arrays_than_bytes(translator_.members_.heap_plan.inputs[first.memory()].path);
    std::vector<RawPlace> places;
    for (int lane = 0; lane < species_.count; ++lane) places.emplace_back(first.after(lane)).check_bounds();
    return {std::move(places), is_big_endian};
  }

  void refuse_other_arrays_than_bytes(PathId segment) const {
    const std::vector<ClassId> classes = translator_.members_.classes_of({Referent::Kind::Member, segment});
    const std::string_view name = classes.size() == 1 ? translator_.world_.file_of(classes[0])->name : "Heap";
    if (name.find("Heap") != std::string_view::npos && !name.ends_with("OfByte")) refuse();
  }

  Value call_on_vector() {
    if (name_ == "length") return integer(species_.count);
    if (name_ == "lane") return code_.primitive(take_lane());
    if (name_ == "reduceLanes" && descriptor_.result.size() == 1) return code_.primitive(reduce());
    if (name_ == "intoArray") {
      store_to_array();
      return {};
    }
    if (name_ != "intoMemorySegment") return objects_.close(derive());
    auto [places, is_big_endian] = take_places();
    for (int lane = 0; lane < species_.count; ++lane) places[lane].store(self_.lanes[lane], is_big_endian);
    return {};
  }

  ValueId take_lane() {
    return pick(take().id, species_.count, [&](int lane) { return self_.lanes[lane]; });
  }

  LaneList derive() {
    if (name_ == "lanewise") return lanewise(objects_.name_of(take()));
    if (name_ == "compare") return compare(in_case(objects_.name_of(take()), std::tolower));
    if (name_ == "eq" || name_ == "lt") return compare(std::string(name_));
    if (name_ == "broadcast") return take_operand();
    if (name_ == "castShape" || name_ == "convert" || name_ == "convertShape") return convert();
    if (name_.starts_with("reinterpretAs") || name_.starts_with("viewAs")) {
      const Element to = element_of_vectors(descriptor_.result.substr(1 + kVectorApi.size()));
      if (to == Element::Void) refuse();
      return reinterpret(code_, self_, to);
    }
    if (name_ == "blend") {
      const LaneList other = take_operand();
      const Mask mask = take_mask();
      return each_lane([&](int lane) { return where(mask, lane, other.lanes[lane], self_.lanes[lane]); });
    }
    if (name_ != "withLane") return lanewise(in_case(name_, std::toupper));
    const ValueId index = take().id;
    const ValueId number = take_number().id;
    check_below(index, code_.integer(species_.count));
    return each_lane([&](int lane) {
      return select(code_.compare(Condition::Eq, index, code_.integer(lane)), number, self_.lanes[lane]);
    });
  }

  const Operator* find_operator(std::string_view name) const {
    const auto* const found = std::ranges::find(kOperators, name, &Operator::name);
    const bool suits =
        found != std::end(kOperators) && found->elements != (is_floating(species_.element) ? Integers : Floats);
    return suits ? found : nullptr;
  }

  ValueId call_maths(std::string_view name, std::span<const Vec> in) {
    if (!is_floating(species_.element)) refuse();
    std::vector<Value> doubles;
    for (const Vec& each : in) doubles.push_back(code_.primitive(out_.cast(each, Element::Double).id));
    const std::string function = in_case(name, std::tolower);
    const std::optional<Value> result =
        translator_.call_known({0, "java/lang/Math", function, in.size() == 1 ? "(D)D" : "(DD)D"}, doubles);
    if (!result) refuse();
    return out_.cast({result->id, {Element::Double, 1}}, species_.element).id;
  }

  ValueId apply(std::string_view name, std::vector<Vec> in) {
    const Operator* const known = find_operator(name);
    if (known == nullptr) return call_maths(name, in);
    if (name.ends_with("NOT")) {
      in.back() = {code_.emit(Op::Xor, in[0].lanes.type(), {in.back().id, code_.constant(in[0].lanes.type(), -1)}),
                   in[0].lanes};
      return name == "NOT" ? in[0].id : apply("AND", in);
    }
    if (name == "DIV" && !is_floating(species_.element)) code_.emit(Op::CheckZero, Type::Void, {in[1].id});
    const std::optional<Vec> result = ir::apply_operator(out_, known->code, in);
    if (!result) refuse();
    return result->id;
  }

  LaneList lanewise(std::string_view name) {
    std::vector<LaneList> operands = {self_};
    while (next_type().size() == 1 || is_next("Vector;")) operands.push_back(take_operand());
    const Mask mask = take_mask();
    return each_lane([&](int lane) {
      std::vector<Vec> in;
      in.reserve(operands.size());
      for (const LaneList& operand : operands) in.push_back(operand[lane]);
      if (name == "DIV" && !is_floating(species_.element))
        in[1].id = where(mask, lane, in[1].id, code_.constant(species_.type(), 1));
      return where(mask, lane, apply(name, std::move(in)), self_.lanes[lane]);
    });
  }

  LaneList compare(std::string name) {
    if (constexpr std::string_view kOldPrefix = "unsigned_"; name.starts_with(kOldPrefix))
      name.erase(1, kOldPrefix.size() - 1);
    if (name.starts_with('u') && is_floating(species_.element)) refuse();
    const LaneList other = take_operand();
    const Mask mask = take_mask();
    const auto flag = [&](int lane) {
      const std::optional<Vec> holds = ir::compare_lanes(out_, name, self_[lane], other[lane]);
      if (!holds) refuse();
      return where(mask, lane, code_.to_flag(holds->id), code_.integer(0));
    };
    return each_lane(flag, true);
  }

  // In the order of the lanes, as the API's Java code has it. Its sums start from +0.
  ValueId reduce() {
    const std::string_view name = objects_.name_of(take());
    const std::optional<ir::LaneReduction> reduction = ir::find_reduction(name, species_.element);
    if (!reduction || find_operator(name) == nullptr) refuse();
    const Mask mask = take_mask();
    const ValueId identity = code_.constant(species_.type(), reduction->identity);
    const ir::Lanes one = {species_.element, 1};
    ValueId total = name == "ADD" ? zero() : identity;
    for (int lane = 0; lane < species_.count; ++lane)
      total = apply(name, {{total, one}, {where(mask, lane, self_.lanes[lane], identity), one}});
    return total;
  }

  // A conversion's name ends in the initials of its two elements, as in ZERO_EXTEND_B2I.
  LaneList convert() {
    const auto element_at = [](char initial) { return initial == 'L' ? Element::Long : static_cast<Element>(initial); };
    const std::string_view name = name_ == "castShape" ? "" : objects_.name_of(take());
    const Element range = name.empty() ? Element::Void : element_at(name.back());
    const ir::Lanes to = name_ != "convert"
                             ? objects_.species_of(take())
                             : ir::Lanes{range, static_cast<uint8_t>(species_.bytes() / classfile::size_of(range))};
    if (!name.empty() && (element_at(name[name.size() - 3]) != species_.element || range != to.element)) refuse();
    const auto converted = [&](int lane) {
      const Vec cast = out_.cast(self_[lane], to.element);
      return name.starts_with("ZERO_EXTEND")
                 ? out_.cast(out_.apply(Op::And, out_.widen(cast), (ir::Bits{1} << self_[lane].bits()) - 1), to.element)
                       .id
                 : cast.id;
    };
    const LaneList whole =
        name.starts_with("REINTERPRET") ? reinterpret(code_, self_, to.element) : each_lane(converted);
    const int count = species_.count;
    const ValueId part = take().id;
    return LaneList::make(to, [&](int lane) {
      if (count >= to.count)
        return pick(part, count / to.count, [&](int each) { return whole.lanes[each * to.count + lane]; });
      return pick(code_.emit(Op::Neg, Type::Int, {part}), to.count / count, [&](int each) {
        return lane / count == each ? whole.lanes[lane % count] : code_.zero(to.element).id;
      });
    });
  }

  Value call_on_mask() {
    const auto combine = [&](Op op, ValueId a, ValueId b) { return code_.emit(op, Type::Int, {a, b}); };
    const auto fold = [&](Op op) {
      ValueId total = self_.lanes[0];
      for (int lane = 1; lane < species_.count; ++lane) total = combine(op, total, self_.lanes[lane]);
      return code_.primitive(total);
    };
    if (name_ == "length") return integer(species_.count);
    if (name_ == "laneIsSet") return code_.primitive(take_lane());
    if (name_ == "anyTrue") return fold(Op::Or);
    if (name_ == "allTrue") return fold(Op::And);
    if (name_ == "trueCount") return fold(Op::Add);
    if (name_ != "not" && name_ != "and" && name_ != "andNot" && name_ != "or" && name_ != "xor") refuse();
    const LaneList other = name_ == "not" ? splat(code_.integer(1), true) : take_lanes();
    const Op op = name_.starts_with("and") ? Op::And : name_ == "or" ? Op::Or : Op::Xor;
    const auto flag = [&](int lane) {
      return combine(op, self_.lanes[lane],
                     combine(Op::Xor, other.lanes[lane], code_.integer(name_ == "andNot" ? 1 : 0)));
    };
    return objects_.close(each_lane(flag, true));
  }

  Translator& translator_;
  Code& code_;
  Heap& heap_;
  VectorObjects objects_;
  ir::LaneWriter out_;
  const Method& method_;
  const std::string_view name_;
  const classfile::MethodDescriptor descriptor_;
  const Values arguments_;
  const size_t first_;  // Of the arguments that have parameters.
  size_t next_;
  ir::Lanes species_;
  LaneList self_;
};

Value Translator::call_for_vector(const Method& method, Values arguments) {
  if (!members_.is_live()) {
    // Only a running program can tell the species, but loops count by its length.
    constexpr int32_t kLikelyLength = 8;
    if (method.info->name == "length") return code_.primitive(code_.integer(kLikelyLength));
    return method.info->name == "loopBound" ? arguments[1]
                                            : suppose_harmless(method, "its use of the Vector API", arguments);
  }
  members_.heap_plan.has_own_lanes = true;
  return VectorCall(*this, method, arguments).translate();
}

}  // namespace craton::analyzer::flat
