#include "ir/vectors/vector_api.hpp"

#include <algorithm>
#include <cctype>
#include <string>

#include "ir/vectors/operators.hpp"

namespace craton::ir {
namespace {

constexpr std::string_view kPackage = "jdk/incubator/vector/";
constexpr std::string_view kSupport = "jdk/internal/vm/vector/VectorSupport";
constexpr std::string_view kMathLibrary = "jdk/incubator/vector/VectorMathLibrary";

// The call is left to the Java code. Nothing that has been written for it has an effect.
struct Declined {};

template <typename T>
T or_decline(std::optional<T> value) {
  if (!value) throw Declined{};
  return *std::move(value);
}

}  // namespace

// The methods' parameters differ from one JDK to the next, but come in one order: perhaps the operator's code; the
// classes of the result, perhaps of others, and of its elements; the number of lanes; the operands; the Java code.
class VectorApi::Call {
 public:
  Call(VectorApi& api, const Method& callee, std::span<const Value> arguments)
      : api_(api), code_(api.emitter_), out_(api.out_), callee_(callee), arguments_(arguments) {
    const classfile::MethodDescriptor descriptor = classfile::split_method_descriptor(callee.info->descriptor);
    result_ = classfile::type_of(descriptor.result);
    size_t next = !arguments.empty() && arguments[0].type == Type::Int ? 1 : 0;
    for (; next < arguments.size() && descriptor.parameters[next] == "Ljava/lang/Class;"; ++next)
      classes_.push_back(&arguments[next]);
    if (next < arguments.size()) length_ = &arguments[next++];
    for (; next + 1 < arguments.size(); ++next) {
      if (descriptor.parameters[next] != "Z") in_.push_back(&arguments[next]);
    }
  }

  std::optional<Value> expand() {
    using Expansion = Value (Call::*)();
    constexpr std::pair<std::string_view, Expansion> kExpansions[] = {{"broadcastCoerced", &Call::broadcast},
                                                                      {"fromBitsCoerced", &Call::broadcast},
                                                                      {"unaryOp", &Call::lanewise<1>},
                                                                      {"binaryOp", &Call::lanewise<2>},
                                                                      {"ternaryOp", &Call::lanewise<3>},
                                                                      {"broadcastInt", &Call::lanewise_with_scalar},
                                                                      {"unaryMathOp", &Call::library_function},
                                                                      {"binaryMathOp", &Call::library_function},
                                                                      {"compare", &Call::compare},
                                                                      {"blend", &Call::blend},
                                                                      {"convert", &Call::convert},
                                                                      {"extract", &Call::extract},
                                                                      {"insert", &Call::insert},
                                                                      {"reductionCoerced", &Call::reduce},
                                                                      {"test", &Call::test_mask},
                                                                      {"maskReductionCoerced", &Call::reduce_mask},
                                                                      {"rearrangeOp", &Call::rearrange},
                                                                      {"selectFromTwoVectorOp", &Call::select_from_two},
                                                                      {"compressExpandOp", &Call::compress},
                                                                      {"shuffleIota", &Call::count_up},
                                                                      {"shuffleToVector", &Call::shuffle_to_vector},
                                                                      {"load", &Call::load<false>},
                                                                      {"loadMasked", &Call::load<true>},
                                                                      {"loadWithMap", &Call::gather},
                                                                      {"store", &Call::store<false>},
                                                                      {"storeMasked", &Call::store<true>},
                                                                      {"storeWithMap", &Call::scatter}};
    const auto* const found =
        std::ranges::find(kExpansions, callee_.info->name, [](const auto& row) { return row.first; });
    return found != std::end(kExpansions) ? std::optional((this->*found->second)()) : std::nullopt;
  }

 private:
  struct Species {
    ClassId klass;
    Lanes lanes;
  };

  const Value& in(size_t index) const { return *in_[index]; }
  const classfile::ClassFile& file_of(ClassId klass) const { return *api_.world_.file_of(klass); }
  int64_t constant(const Value& value) const { return or_decline(code_.fn.constant(value.id)); }
  bool is_null(const Value& value) const { return value.is_real() && code_.fn.constant(value.id) == 0; }

  // What follows the prefix in the name of the constant that has this value. The values differ between JDKs.
  std::string_view name_of(const Value& code, std::string_view prefix = "VECTOR_OP_") const {
    const ClassId support = api_.world_.find_named(ClassId::None, kSupport);
    for (const classfile::FieldInfo& field : file_of(support).fields) {
      if (field.name.starts_with(prefix) && field.constant_value != 0 &&
          file_of(support).pool.int_value(field.constant_value) == constant(code))
        return field.name.substr(prefix.size());
    }
    throw Declined{};
  }
  std::string_view operator_name() const { return name_of(arguments_[0]); }

  // Of the array in which an object of that class holds its lanes.
  Element payload_of(ClassId klass) const {
    const std::string_view kind = file_of(api_.world_.superclass_of(klass)).name.substr(kPackage.size());
    if (kind == "AbstractMask") return Element::Boolean;
    if (kind != "AbstractShuffle") return kind == "LongVector" ? Element::Long : static_cast<Element>(kind[0]);
    const auto indices = std::ranges::find(file_of(klass).methods, "indices", &classfile::MethodInfo::name);
    return indices != file_of(klass).methods.end() ? static_cast<Element>(indices->descriptor.back()) : Element::Byte;
  }

  // One lane is no vector to LLVM's printer, and gains nothing.
  Species species(const Value& mirror, const Value& length) const {
    const ClassId klass = api_.class_named_by(mirror);
    if (klass == ClassId::None || constant(length) < 2) throw Declined{};
    return {klass, {payload_of(klass), static_cast<uint8_t>(constant(length))}};
  }
  Species species(size_t index = 0) const { return species(*classes_[index], *length_); }

  Vec open(const Value& value, Species wanted) const {
    if (!is_vector(value)) return api_.read_lanes(value, wanted.klass, wanted.lanes);
    if (value.cases[0].klass != wanted.klass) throw Declined{};
    return {value.cases[0].number, wanted.lanes};
  }
  static Vec already_open(const Value& value) {
    if (!is_vector(value)) throw Declined{};
    return {value.cases[0].number, lanes_of(value.cases[0])};
  }
  Vec vector(size_t index) const { return open(in(index), species()); }
  // A mask's class comes just before that of the elements.
  std::optional<Vec> mask(size_t index) const {
    if (index >= in_.size() || is_null(in(index))) return std::nullopt;
    return open(in(index), species(classes_.size() - 2));
  }
  Vec where(const std::optional<Vec>& mask, Vec result, Vec otherwise) const {
    return mask ? out_.select(*mask, result, otherwise) : result;
  }
  Value close(Vec result) const { return api_.make_vector(species().klass, result); }

  // Numbers come and go as the bits in a Long.
  ValueId convert(ValueId value, Type to) const {
    return code_.fn[value].type == to ? value : code_.emit(Op::Convert, to, {value});
  }
  ValueId from_bits(ValueId bits, Type type) const {
    return is_floating(type) ? code_.emit(Op::Bitcast, type, {convert(bits, counterpart(type))}) : convert(bits, type);
  }
  Value as_result(ValueId number) const {
    const Type type = code_.fn[number].type;
    if (is_floating(type)) number = code_.emit(Op::Bitcast, counterpart(type), {number});
    return code_.primitive(convert(number, type_of(result_)));
  }

  Value broadcast() {
    const Lanes lanes = species().lanes;
    // A mask is given all its bits, also where they are all the same.
    if (lanes.element == Element::Boolean) return close(out_.emit(Op::MaskOfBits, lanes, {in(0).id}));
    return close(out_.splat(lanes, from_bits(in(0).id, lanes.type())));
  }

  Vec apply(std::string_view name, std::span<const Vec> operands) const {
    if (const std::optional<Vec> result = apply_operator(out_, name, operands)) return *result;
    if (!is_floating(operands[0].lanes.type())) throw Declined{};
    std::string function(name);
    std::ranges::transform(function, function.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const Vec x = out_.cast(operands.front(), Element::Double);
    const Vec y = out_.cast(operands.back(), Element::Double);
    Vec result = x;
    for (int i = 0; i < x.lanes.count; ++i) {
      const ValueId lane = code_.integer(i);
      result = out_.insert(result, lane,
                           or_decline(api_.call_maths(function, out_.extract(x, lane), out_.extract(y, lane))));
    }
    return out_.cast(result, operands[0].element());
  }

  template <size_t kOperands>
  Value lanewise() {
    std::vector<Vec> operands;
    operands.reserve(kOperands);
    for (size_t i = 0; i < kOperands; ++i) operands.push_back(vector(i));
    return close(where(mask(kOperands), apply(operator_name(), operands), operands[0]));
  }

  Value lanewise_with_scalar() {
    const Vec x = vector(0);
    const Vec operands[] = {x, out_.splat(x.lanes, convert(in(1).id, x.lanes.type()))};
    return close(where(mask(2), apply(operator_name(), operands), x));
  }

  // The parameters are the operator, its code, the species, the Java code and the operands.
  Value library_function() {
    const std::span given = arguments_.subspan(4);
    const auto model = std::ranges::find_if(given, is_vector);
    if (model == given.end()) throw Declined{};
    const Species all = {model->cases[0].klass, lanes_of(model->cases[0])};
    std::vector<Vec> operands;
    for (const Value& each : given) operands.push_back(open(each, all));
    return api_.make_vector(all.klass, apply(name_of(arguments_[1]), operands));
  }

  Value compare() {
    const Vec left = vector(0);
    Vec result = or_decline(compare_lanes(out_, name_of(arguments_[0], "BT_"), left, vector(1)));
    if (const std::optional<Vec> only = mask(2)) result = out_.apply(Op::And, {result, *only});
    return api_.make_vector(species(1).klass, result);
  }

  Value blend() {
    const Vec operands[] = {vector(0), vector(1)};
    return close(where(mask(2), operands[1], operands[0]));
  }

  Value convert() {
    const Species to = species(in(0), in(2));
    const Vec whole = vector(3);
    const std::string_view name = operator_name();
    const bool is_mask = whole.element() == Element::Boolean;
    if (is_mask != (to.lanes.element == Element::Boolean) || (is_mask && whole.lanes != to.lanes)) throw Declined{};
    if (name == "REINTERPRET") return api_.make_vector(to.klass, out_.reinterpret(whole, to.lanes));
    Vec result = out_.cast(out_.resize(whole, to.lanes.count), to.lanes.element);
    if (name == "UCAST" && whole.bits() < result.bits())
      result = out_.cast(out_.apply(Op::And, out_.widen(result), (Bits{1} << whole.bits()) - 1), to.lanes.element);
    return api_.make_vector(to.klass, result);
  }

  Value extract() { return as_result(out_.extract(vector(0), in(1).id)); }

  Value insert() {
    const Vec x = vector(0);
    return close(out_.insert(x, in(1).id, from_bits(in(2).id, x.lanes.type())));
  }

  Value reduce() {
    const Vec x = vector(0);
    const auto [op, identity] = or_decline(find_reduction(operator_name(), x.element()));
    const Vec chosen = where(mask(1), x, out_.fill(x.lanes, identity));
    return as_result(code_.emit(Op::ReduceLanes, x.lanes.type(), {chosen.id}, LaneOp{.op = op}.immediate()));
  }

  // The second operand has every lane set.
  Value test_mask() {
    const Vec x = vector(0);
    const bool wants_all = name_of(arguments_[0], "BT_") == "overflow";
    const ValueId bits =
        code_.constant(Type::Long, wants_all ? static_cast<Bits>(~uint64_t{0} >> (64 - x.lanes.count)) : 0);
    return code_.primitive(code_.to_flag(code_.compare(Condition::Eq, out_.bits_of_mask(x), bits), wants_all));
  }

  Value reduce_mask() {
    const Vec x = vector(0);
    const ValueId bits = out_.bits_of_mask(x);
    const auto leading_zeros = [&](ValueId value) { return code_.emit(Op::LeadingZeros, Type::Int, {value}); };
    const std::string_view name = operator_name();
    if (name == "MASK_TOLONG") return as_result(bits);
    if (name == "MASK_TRUECOUNT") return as_result(code_.emit(Op::BitCount, Type::Int, {bits}));
    if (name == "MASK_LASTTRUE")
      return as_result(code_.emit(Op::Sub, Type::Int, {code_.integer(63), leading_zeros(bits)}));
    if (name != "MASK_FIRSTTRUE") throw Declined{};
    const ValueId first = leading_zeros(code_.emit(Op::Reverse, Type::Long, {bits}));
    return as_result(code_.emit(Op::Min, Type::Int, {first, code_.integer(x.lanes.count)}));
  }

  Value rearrange() {
    const Vec x = vector(0);
    const Vec permuted = out_.permute(x, open(in(1), species(1)));
    return close(where(mask(2), permuted, out_.fill(x.lanes, 0)));
  }

  Value select_from_two() {
    const Vec indices = out_.cast(vector(0), Element::Int);
    const Vec halves[] = {out_.permute(vector(1), indices), out_.permute(vector(2), indices)};
    const Vec half = out_.apply(Op::And, indices, indices.lanes.count);
    return close(out_.select(out_.compare(Condition::Eq, half, out_.fill(half.lanes, 0)), halves[0], halves[1]));
  }

  Value compress() {
    const std::string_view name = operator_name();
    if (name != "COMPRESS" && name != "EXPAND") throw Declined{};
    const Vec x = vector(0);
    return close(out_.emit(name == "EXPAND" ? Op::Expand : Op::Compress, x.lanes, {x.id, or_decline(mask(1)).id}));
  }

  // The parameters are two classes, the species, the length, the start, the step, and whether to wrap. An index that is
  // out of range and does not wrap is made negative.
  Value count_up() {
    const Species shuffle = species(arguments_[1], arguments_[3]);
    const Lanes lanes = shuffle.lanes.of(Element::Int);
    const Vec steps = out_.apply(Op::Mul, {out_.count_up(lanes), out_.splat(lanes, arguments_[5].id)});
    const Vec exact = out_.apply(Op::Add, {steps, out_.splat(lanes, arguments_[4].id)});
    Vec indices = out_.apply(Op::And, exact, lanes.count - 1);
    if (constant(arguments_[6]) == 0)
      indices =
          out_.select(out_.compare(Condition::Eq, indices, exact), indices, out_.apply(Op::Sub, indices, lanes.count));
    return api_.make_vector(shuffle.klass, out_.cast(indices, shuffle.lanes.element));
  }

  // The parameters are the classes of the vector, its elements and the shuffle; the shuffle; and the length.
  Value shuffle_to_vector() {
    const Species to = species(arguments_[0], arguments_[4]);
    return api_.make_vector(to.klass,
                            out_.cast(open(arguments_[3], species(arguments_[2], arguments_[4])), to.lanes.element));
  }

  // These two have the base at that position, and the offset next.
  Value load_from(size_t base, std::vector<ValueId> more) {
    return close(
        out_.load(species().lanes, code_.real(in(base)), in(base + 1).id, api_.element_of(in(base)), std::move(more)));
  }
  Value store_to(size_t base, Vec x, std::vector<ValueId> more) {
    out_.store(x, code_.real(in(base)), in(base + 1).id, api_.element_of(in(base)), std::move(more));
    api_.note_store();
    return {};
  }

  template <bool kIsMasked>
  Value load() {
    return load_from(0, kIsMasked ? std::vector{or_decline(mask(2)).id} : std::vector<ValueId>());
  }
  template <bool kIsMasked>
  Value store() {
    const Vec x = vector(2);
    return store_to(0, x, kIsMasked ? std::vector{or_decline(mask(3)).id} : std::vector<ValueId>());
  }

  // The operands start with the indices' class, the base, the offset and the indices, which have been checked.
  std::vector<ValueId> mask_and_indices(size_t mask_index) const {
    const Vec indices = already_open(in(3));
    if (indices.lanes.count != species().lanes.count) throw Declined{};
    const std::optional<Vec> given = classes_.size() > 2 ? mask(mask_index) : std::nullopt;
    return {given ? given->id : out_.fill(indices.lanes.of(Element::Boolean), 1).id, indices.id};
  }
  Value gather() { return load_from(1, mask_and_indices(4)); }
  Value scatter() {
    const Vec x = vector(4);
    return store_to(1, x, mask_and_indices(5));
  }

  VectorApi& api_;
  Emitter& code_;
  LaneWriter& out_;
  const Method& callee_;
  const std::span<const Value> arguments_;
  classfile::Type result_;
  std::vector<const Value*> classes_;
  const Value* length_ = nullptr;
  std::vector<const Value*> in_;  // Without flags.
};

bool VectorApi::owns(std::string_view class_name) { return class_name.starts_with(kPackage) || class_name == kSupport; }

std::optional<Value> VectorApi::expand(const Method& callee, std::span<const Value> arguments) try {
  const std::string_view holder = world_.file_of(callee.holder)->name;
  return holder == kSupport || holder == kMathLibrary ? Call(*this, callee, arguments).expand() : std::nullopt;
} catch (const Declined&) {
  return std::nullopt;
}

}  // namespace craton::ir
