#include "analyzer/flatten/objects/members.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace craton::analyzer::flat {
namespace {

using ir::Condition;
using ir::Element;
using ir::kNoValue;
using ir::Op;
using ir::Type;
using ir::ValueId;
using Kind = Input::Kind;
using Nulls = Inspection::Nulls;
using Step = Path::Step;

// A walk along a linked structure would make new paths without end.
constexpr size_t kMostPaths = 256;

bool is_array(const Input& input, const Path& path) {
  switch (input.kind) {
    case Kind::Field:
    case Kind::Identity: return path.is_table;
    case Kind::Increments: return path.is_table || input.field.info == nullptr;
    case Kind::Array:
    case Kind::Memory:
    case Kind::Lengths:
    case Kind::Kinds:
    case Kind::Output:
    case Kind::Scratch: return true;
    default: return false;
  }
}

void add_once(std::vector<ClassId>& classes, ClassId klass) {
  if (std::ranges::count(classes, klass) == 0) classes.push_back(klass);
}

}  // namespace

Members::Members(Code& code, World& world, Inspector* inspector) : code_(code), world_(world), inspector_(inspector) {
  use(Path{});
}

void Members::begin_attempt() {
  for (Path& path : heap_plan.paths) {
    path.is_used = false;
    path.expects = {};
  }
  for (InputId id = 0; id < heap_plan.inputs.size(); ++id) {
    heap_plan.inputs[id].is_used = false;
    heap_plan.inputs[id].is_written = carried_.contains(id);
  }
  heap_plan.outputs.clear();
  output_columns_ = increments_ = 0;
  element_uses_.clear();
  assigned_.clear();
  swept_.clear();
}

// A row that is written, or that belongs to a table that is, must be none of the table's rows that a launch reaches.
// Where every iteration sweeps over the table, no split of the range helps, but the proof can tell their elements
// apart.
void Members::take_picked_rows_from_tables() {
  const auto is_written = [&](PathId path) {
    return std::ranges::any_of(heap_plan.inputs, [&](const Input& input) {
      return input.path == path && input.kind == Kind::Array && input.is_used && input.is_written;
    });
  };
  for (PathId row = 0; row < heap_plan.paths.size(); ++row) {
    const PathId rows = heap_plan.paths[row].parent;
    if (heap_plan.paths[row].step != Step::Element || !heap_plan.paths[row].is_used || !swept_.contains(rows)) continue;
    const PathId table = elements_path(rows);
    if ((is_written(row) || is_written(table)) && inspect(table).is_rectangular && taken_whole_.insert(rows).second) {
      code_.retry();
    }
  }
}

// Until a subscript is known to be carried, the object that it picks seems to be the same in every iteration.
void Members::end_attempt() {
  take_picked_rows_from_tables();
  if (assigned_ == carried_) {
    if (code_.is_final()) choose_scalar_elements();
    return;
  }
  if (std::ranges::includes(carried_, assigned_) && !code_.is_final()) return;
  carried_ = assigned_;
  code_.retry();
}

InputId Members::use(Input input, const std::string& name) {
  const auto key = [](const Input& each) {
    return std::tuple(each.kind, each.path, each.slot, each.field.info, each.element);
  };
  const auto id = static_cast<InputId>(std::ranges::find(heap_plan.inputs, key(input), key) - heap_plan.inputs.begin());
  if (id == heap_plan.inputs.size()) {
    heap_plan.inputs.push_back(std::move(input));
    names.push_back(name);
  }
  return id;
}

PathId Members::use(Path path, ValueId subscript) {
  PathId id = 0;
  for (; id < heap_plan.paths.size(); ++id) {
    const Path& other = heap_plan.paths[id];
    if (std::tuple(other.step, other.parent, other.slot, other.field.info, subscripts_[id]) ==
        std::tuple(path.step, path.parent, path.slot, path.field.info, subscript)) {
      break;
    }
  }
  if (id == heap_plan.paths.size()) {
    if (id == kMostPaths) {
      code_.give_up(Reason::TooLarge, fmt::format("the loop reaches objects in more than {} ways", kMostPaths),
                    "keep them in arrays, and not in a linked structure");
    }
    if (subscript != kNoValue) path.subscript = path.subscript_code.import(code_.fn, subscript);
    heap_plan.paths.push_back(std::move(path));
    subscripts_.push_back(subscript);
  }
  heap_plan.paths[id].is_used = true;
  return id;
}

// The insides of the JDK's collections mean nothing to a user.
std::string Members::name_of(PathId holder, const Field& field) const {
  const std::string& name = heap_plan.paths[holder].name;
  if (holder == kStatics) return name_of_field(field.info->name);
  return world_.is_jdk(field.holder) && name != "this" && !field.is(classfile::kPublic)
             ? name
             : name_of_field(name, field.info->name);
}

// A host value as the source has it, or nothing if it is more than a named variable plus a constant.
std::string Members::spell(ValueId subscript) const {
  const ir::Inst& inst = code_.fn[subscript];
  if (inst.op == Op::Const) return std::to_string(inst.immediate);
  if (inst.op == Op::Param) {
    const Input& input = heap_plan.inputs[inst.immediate];
    const bool is_named = input.kind == Kind::Slot || input.kind == Kind::Element ||
                          (input.kind == Kind::Field && !world_.is_jdk(input.field.holder));
    return is_named && !names[inst.immediate].starts_with("the ") ? names[inst.immediate] : "";
  }
  if ((inst.op != Op::Add && inst.op != Op::Sub) || !code_.fn.constant(inst.operands[1])) return "";
  const std::string base = code_.fn[inst.operands[0]].op == Op::Param ? spell(inst.operands[0]) : "";
  return base.empty() ? "" : fmt::format("{} {} {}", base, inst.op == Op::Add ? '+' : '-', spell(inst.operands[1]));
}

void Members::name_argument(const Value& argument, std::string_view name) {
  for (const Referent& referent : argument.cases) {
    if (referent.kind != Referent::Kind::Member) continue;
    std::string& known = heap_plan.paths[referent.id].name;
    if (known.starts_with(kTheStream) || known.starts_with(kCapturedValue)) known = name;
  }
}

PathId Members::field_path(PathId parent, const Field& field) {
  return use(Path{.step = Step::Field,
                  .parent = parent,
                  .field = field,
                  .is_table = heap_plan.paths[parent].is_table,
                  .name = name_of(parent, field)});
}

PathId Members::elements_path(PathId parent) {
  const std::string name = name_of_element(heap_plan.paths[parent].name);
  return use(Path{.step = Step::Elements, .parent = parent, .is_table = true, .name = name});
}

const Inspection& Members::inspect(PathId path) {
  const auto [at, is_new] = inspections_.try_emplace(path);
  if (is_new && is_live()) {
    at->second = inspector_->inspect(heap_plan, path);
    heap_plan.paths[path].known_classes = at->second.classes;
  }
  return at->second;
}

InputId Members::about(PathId path, Kind kind, Element element) {
  return use({.kind = kind, .path = path, .element = element}, heap_plan.paths[path].name);
}

InputId Members::field_input(PathId path, const Field& field) {
  return use({.kind = Kind::Field, .path = path, .field = field, .element = field.type()}, name_of(path, field));
}

ValueId Members::parameter(InputId id) {
  Input& input = heap_plan.inputs[id];
  input.is_used = true;
  const Type type = is_array(input, heap_plan.paths[input.path]) ? Type::Ref : ir::type_of(input.element);
  return code_.emit(Op::Param, type, {}, id);
}

ValueId Members::load(InputId array, ValueId index) {
  const Element element = heap_plan.inputs[array].element;
  const ValueId value =
      code_.emit(Op::Load, ir::type_of(element), {parameter(array), index}, static_cast<int64_t>(element));
  if (element == Element::Boolean) code_.note_flag(value);
  return value;
}

void Members::store(InputId array, ValueId index, ValueId value) {
  const Element element = heap_plan.inputs[array].element;
  if (element == Element::Boolean) value = code_.narrowed(code_.primitive(value), element).id;
  // The file may be mapped twice, so a store could reach another iteration's element at another address.
  if (const Input& input = heap_plan.inputs[array];
      input.kind == Kind::Memory && heap_plan.paths[input.path].expects.range.maps_file) {
    code_.abandon(Reason::Unsupported, fmt::format("it writes {}, which maps a file", heap_plan.paths[input.path].name),
                  "write a direct buffer or a native segment, and then copy that into the file");
  }
  heap_plan.inputs[array].is_written = true;
  code_.emit(Op::Store, Type::Void, {parameter(array), index, value}, static_cast<int64_t>(element));
}

Value Members::read_scalar(InputId input) {
  const auto variable = code_.flow.variables.find(kFirstCarried + input);
  Value value = variable != code_.flow.variables.end() ? variable->second : code_.primitive(parameter(input));
  if (heap_plan.inputs[input].element == Element::Boolean) code_.note_flag(value.id);
  return value;
}

void Members::write_scalar(InputId input, ValueId primitive) {
  assigned_.insert(input);
  code_.flow.variables[kFirstCarried + input] =
      code_.narrowed(code_.primitive(primitive), heap_plan.inputs[input].element);
}

ValueId Members::counter() {
  const InputId input = use({.kind = Kind::Counter, .element = Element::Int}, "the iteration's number");
  assigned_.insert(input);
  return read_scalar(input).id;
}

Value Members::slot(uint32_t slot, const std::string& name) {
  return read_member(use(Path{.step = Step::Slot, .slot = slot, .name = name}), kNoValue, false);
}

Value Members::unknown(classfile::Type type, const std::string& name) {
  const uint32_t slot = unknowns_.try_emplace(name, unknowns_.size()).first->second;
  const PathId path = use(Path{.step = Step::Unknown, .slot = slot, .is_table = true, .name = name});
  if (type == classfile::Type::Reference) return read_member(path, counter(), false);
  if (type != classfile::Type::Void) return code_.primitive(load(about(path, Kind::Array, type), counter()));
  store(about(path, Kind::Output), counter(), code_.integer(0));
  return {};
}

void Members::require_initialized(ClassId klass) {
  using enum Inspector::Readiness;
  if (!is_live()) return;
  world_.initialize_if_trivial(klass);
  const Inspector::Readiness readiness = inspector_->readiness_of(klass);
  if (readiness == InitializingHere) add_once(heap_plan.borrowed, klass);
  if (readiness != Uninitialized) return;
  add_once(heap_plan.awaited, klass);
  code_.abandon(Reason::Invoke, "it initialises " + classfile::binary_name(world_.file_of(klass)->name),
                "use that class once before the loop");
}

void Members::abandon_unlinked(std::string_view name) {
  heap_plan.has_unlinked = true;
  code_.abandon(Reason::Unsupported, fmt::format("it uses {}, which cannot be linked", classfile::binary_name(name)),
                "put its class on the class path");
}

Value Members::read_member(PathId path, ValueId position, bool skips_nulls_at_end) {
  // The host has yet to make what the loop has stored, so only the CPU can read it back.
  if (stored_.contains(path))
    code_.require(code_.compare(Condition::Eq, load(which_store(path), position), code_.integer(0)));

  const Referent member = {Referent::Kind::Member, path, ClassId::None, position};
  const Nulls nulls = inspect(path).nulls;
  Path::Expectation& expects = heap_plan.paths[path].expects;
  if (nulls == Nulls::None) {
    expects.nulls = nulls;
    return Value::of(member);
  }
  if (!heap_plan.paths[path].is_table) {
    expects.is_null = true;
    return Value::null();
  }
  if (nulls == Nulls::AtEnd && skips_nulls_at_end) {
    expects.nulls = nulls;
    code_.emit(Op::CheckBounds, Type::Void, {position, parameter(about(path, Kind::Filled))});
    return Value::of(member);
  }
  const ValueId is_null = code_.compare(Condition::Eq, load(about(path, Kind::Kinds), position), code_.integer(0));
  const ValueId tag = code_.emit(Op::Select, Type::Int,
                                 {is_null, code_.integer(code_.code_of({})), code_.integer(code_.code_of(member))});
  return {Type::Ref, tag, {{}, member}};
}

Value Members::get_field(const Referent& member, const Field& field) {
  if (field.type() == classfile::Type::Reference)
    return read_member(field_path(member.id, field), member.number, false);
  const InputId input = field_input(member.id, field);
  return member.number == kNoValue ? read_scalar(input) : code_.primitive(load(input, member.number));
}

void Members::put_field(const Referent& member, const Field& field, ValueId primitive) {
  const InputId input = field_input(member.id, field);
  if (member.number != kNoValue) return store(input, member.number, primitive);
  write_scalar(input, primitive);
}

ValueId Members::length_of(const Referent& member) {
  if (member.number == kNoValue) {
    return code_.emit(Op::Length, Type::Int, {parameter(about(member.id, Kind::Array, Element::Void))});
  }
  if (!inspect(member.id).is_rectangular) return load(about(member.id, Kind::Lengths), member.number);
  heap_plan.paths[member.id].expects.is_rectangular = true;
  return parameter(about(member.id, Kind::Stride));
}

// The index has been checked against a length that the proof cannot see. This changes nothing, but shows its range.
ValueId Members::within(const Referent& member, ValueId index, ValueId stride) {
  if (inspect(member.id).is_rectangular) return index;
  const ValueId last = code_.emit(Op::Sub, Type::Int, {stride, code_.integer(1)});
  return code_.emit(Op::Min, Type::Int, {code_.emit(Op::Max, Type::Int, {index, code_.integer(0)}), last});
}

ValueId Members::position_in(const Referent& member, ValueId index) {
  if (member.number == kNoValue) return index;
  const ValueId stride = parameter(about(member.id, Kind::Stride));
  const ValueId first = code_.emit(Op::Mul, Type::Int, {member.number, stride});
  return code_.emit(Op::Add, Type::Int, {first, within(member, index, stride)});
}

ValueId Members::subscript_of(const Referent& member, InputId array, ValueId index) {
  if (member.number == kNoValue) return index;
  const ValueId pitch = parameter(use({.kind = Kind::Pitch, .path = member.id, .slot = array, .element = Element::Int},
                                      heap_plan.paths[member.id].name));
  ValueId major = member.number;
  const bool is_transposed = heap_plan.inputs[array].is_transposed;
  ValueId minor = within(member, index, is_transposed ? parameter(about(member.id, Kind::Stride)) : pitch);
  if (is_transposed) std::swap(major, minor);
  return code_.emit(Op::Add, Type::Int, {code_.emit(Op::Mul, Type::Int, {major, pitch}), minor});
}

Value Members::get_element(const Referent& member, ValueId index, Element element, bool in_jdk) {
  if (element != Element::Reference) {
    if (const std::optional<InputId> scalar = scalar_element(member, index, element, false))
      return read_scalar(*scalar);
    const InputId array = about(member.id, Kind::Array, element);
    Value value = code_.primitive(load(array, subscript_of(member, array, index)));
    if (member.number == kNoValue && code_.is_host(index) && ir::is_integer(value.type)) {
      element_uses_[member.id].integer_loads.push_back(value.id);
    }
    return value;
  }
  const auto is_stored_to = [&](PathId path) { return heap_plan.paths[path].parent == member.id; };
  if (member.number != kNoValue || !code_.is_host(index) || std::ranges::any_of(stored_, is_stored_to) ||
      taken_whole_.contains(member.id)) {
    if (!code_.is_host(index) && code_.level_of(index) > 1) swept_.insert(member.id);
    return read_member(elements_path(member.id), position_in(member, index), in_jdk);
  }
  const std::string name = name_of_element(heap_plan.paths[member.id].name, spell(index));
  const Path path = {.step = Step::Element, .parent = member.id, .name = name};
  return read_member(use(path, index), kNoValue, false);
}

void Members::put_element(const Referent& member, ValueId index, Element element, ValueId primitive) {
  if (const std::optional<InputId> scalar = scalar_element(member, index, element, true)) {
    return write_scalar(*scalar, primitive);
  }
  const InputId array = about(member.id, Kind::Array, element);
  store(array, subscript_of(member, array, index), primitive);
}

ValueId Members::identity_of(const Referent& member) {
  const InputId input = about(member.id, Kind::Identity, Element::Long);
  return member.number == kNoValue ? parameter(input) : load(input, member.number);
}

InputId Members::memory_of(PathId range, bool is_segment, Element wanted, InputId origin) {
  const Inspection& seen = inspect(range);
  if (classfile::size_of(wanted) > seen.alignment) wanted = Element::Byte;
  Element& element = range_elements_.try_emplace(range, wanted).first->second;
  if (classfile::size_of(wanted) < classfile::size_of(element)) {
    element = wanted;
    code_.retry();
  }
  Path::Expectation& expects = heap_plan.paths[range].expects;
  expects.range = seen.range;
  expects.range.is_segment = is_segment;
  expects.alignment = classfile::size_of(element);
  return use({.kind = Kind::Memory, .path = range, .slot = origin, .element = element}, heap_plan.paths[range].name);
}

std::optional<ValueLayout> Members::layout_of(PathId layout) {
  return heap_plan.paths[layout].expects.layout = inspect(layout).layout;
}

bool Members::is_zero_at_entry(ValueId host_value) {
  if (!is_live()) return true;
  const InputId id = derive(code_.fn, host_value, "the alignment of an offset");
  std::optional<bool>& is_zero = heap_plan.inputs[id].is_zero;
  if (!is_zero) is_zero = inspector_->inspect_scalar(heap_plan, id) == 0;
  return *is_zero;
}

InputId Members::derive(const ir::Function& fn, ValueId value, const std::string& name) {
  const InputId id = use({.kind = Kind::Derived, .slot = value, .element = element_for(fn[value].type)}, name);
  Input& input = heap_plan.inputs[id];
  input.is_used = true;
  input.subscript_code = {};
  input.subscript = input.subscript_code.import(fn, value);
  return id;
}

void Members::increment(PathId path, const Field& field, ValueId position, ValueId amount) {
  const Type type = code_.fn[amount].type;
  const InputId sums =
      use({.kind = Kind::Increments, .path = path, .slot = increments_++, .field = field, .element = element_for(type)},
          heap_plan.paths[path].name);
  if (position == kNoValue) return write_scalar(sums, code_.emit(Op::Add, type, {read_scalar(sums).id, amount}));
  store(sums, position, code_.emit(Op::Add, type, {load(sums, position), amount}));
}

Members::Place Members::place_of(const Referent& member, const Field& field) {
  if (member.number == kNoValue) {
    code_.abandon(Reason::Dependence,
                  fmt::format("it stores a reference in the shared field {}", name_of(member.id, field)),
                  "store an index, or give each iteration an element of its own");
  }
  return {field_path(member.id, field), member.number};
}

Members::Place Members::place_of(const Referent& member, ValueId index) {
  return {elements_path(member.id), position_in(member, index)};
}

InputId Members::which_store(PathId path) { return about(path, Kind::Output); }

InputId Members::new_output(PathId path, Element element) {
  return use({.kind = Kind::Output, .path = path, .slot = ++output_columns_, .element = element},
             heap_plan.paths[path].name);
}

void Members::store_reference(const Place& place, Materialization materialization) {
  if (stored_.insert(place.path).second) code_.retry();
  auto output = std::ranges::find(heap_plan.outputs, place.path, &Output::path);
  if (output == heap_plan.outputs.end())
    output = heap_plan.outputs.insert(output, {place.path, which_store(place.path), {}});
  output->stores.push_back(std::move(materialization));
  store(output->which, place.position, code_.integer(static_cast<int32_t>(output->stores.size())));
}

std::vector<ClassId> Members::classes_of(const Referent& member) {
  if (member.klass != ClassId::None) return {member.klass};
  const Inspection& seen = inspect(member.id);
  if (seen.has_other_classes) return {};
  heap_plan.paths[member.id].expects.only_known_classes = true;
  return seen.classes;
}

Value Members::for_each_class(const Referent& member, const std::function<Value(const Referent&)>& arm) {
  if (member.klass != ClassId::None || !is_live()) return arm(member);
  const bool are_all_known = !classes_of(member).empty();
  const std::vector<ClassId> classes = inspect(member.id).classes;
  return code_.choose(
      classes.size() + (are_all_known ? 0 : 1),
      [&](size_t i) {
        return code_.compare(Condition::Eq, load(about(member.id, Kind::Kinds), member.number),
                             code_.integer(static_cast<int32_t>(i + 1)));
      },
      [&](size_t i) {
        if (i == classes.size()) {
          code_.abandon(Reason::TypeCheck, "it meets a rare class in " + heap_plan.paths[member.id].name,
                        fmt::format("keep to {} classes", Inspection::kMostClasses));
        }
        Referent exact = member;
        exact.klass = classes[i];
        return arm(exact);
      });
}

}  // namespace craton::analyzer::flat
