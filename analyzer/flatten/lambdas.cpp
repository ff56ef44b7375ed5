// Lambdas and method references that an iteration makes. One that exists before the loop is an object like any other.

#include <algorithm>

#include "analyzer/flatten/translator.hpp"

namespace craton::analyzer::flat {
namespace {

using classfile::box_class;
using classfile::ReferenceKind;

bool is_primitive(std::string_view descriptor) { return descriptor.size() == 1; }

std::string_view class_name_in(std::string_view descriptor) {
  return descriptor[0] == 'L' ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
}

std::optional<classfile::Type> unboxed_type(std::string_view descriptor) {
  for (const char letter : std::string_view("ZBCSIJFD")) {
    if (class_name_in(descriptor) == box_class(static_cast<classfile::Type>(letter))) {
      return static_cast<classfile::Type>(letter);
    }
  }
  return std::nullopt;
}

bool declares_default_method(const classfile::ClassFile& interface) {
  return std::ranges::any_of(interface.methods, [](const classfile::MethodInfo& method) {
    return (method.access & (classfile::kAbstract | classfile::kStatic)) == 0 && method.name != "<clinit>";
  });
}

}  // namespace

Value Translator::box(const Value& primitive, classfile::Type type) {
  const ClassId klass = world_.find_class(ClassId::None, box_class(type));
  return heap_.new_box(origin(), klass, primitive);
}

Value Translator::make_lambda(uint16_t index, Values captures) {
  const classfile::ConstantPool& pool = file().pool;
  const classfile::DynamicRef site = pool.dynamic(index);
  const classfile::BootstrapMethod& bootstrap = file().bootstrap_methods[site.bootstrap_index];
  const classfile::MemberRef factory = pool.member(pool.method_handle(bootstrap.method_handle).member_index);
  const std::vector<uint16_t>& arguments = bootstrap.arguments;
  if (factory.class_name != "java/lang/invoke/LambdaMetafactory" || arguments.size() < 3 ||
      pool.tag(arguments[0]) != classfile::Tag::MethodType || pool.tag(arguments[1]) != classfile::Tag::MethodHandle ||
      pool.tag(arguments[2]) != classfile::Tag::MethodType) {
    const bool concatenates = factory.class_name == "java/lang/invoke/StringConcatFactory";
    code_.abandon(Reason::Invoke, concatenates ? "it builds a string" : "it calls through a bootstrap method",
                  "move that out of the loop, or make it rare");
  }
  // Marker interfaces and bridges, which follow their counts, change which method a call selects.
  if (!std::all_of(arguments.begin() + 3, arguments.end(),
                   [&](uint16_t each) { return pool.tag(each) == classfile::Tag::Integer; })) {
    code_.abandon(Reason::Invoke, "it makes a lambda that has several types", "make it before the loop");
  }
  const std::string_view interface = class_name_in(classfile::split_method_descriptor(site.descriptor).result);
  const ClassId klass = world_.find_class(top_->method.holder, interface);
  if (klass == ClassId::None) members_.abandon_unlinked(interface);
  // The lambda's class is initialised, and with it each of its interfaces that has a default method (JVMS 5.5).
  std::vector<ClassId> interfaces = world_.interfaces_of(klass);
  interfaces.push_back(klass);
  for (const ClassId each : interfaces) {
    if (declares_default_method(*world_.file_of(each))) members_.require_initialized(each);
  }
  const SiteId id = heap_.site_at(origin());
  lambdas_[id] = {top_->method, site.name, pool.method_type(arguments[0]), pool.method_type(arguments[2]),
                  pool.method_handle(arguments[1])};
  return Value::of({Referent::Kind::Lambda, id, klass, ir::kNoValue, {captures.begin(), captures.end()}});
}

// The conversions that LambdaMetafactory makes: casts, boxing, unboxing and widening.
Value Translator::adapt(ClassId from, const Value& value, std::string_view type, std::string_view wanted) {
  if (wanted == "V") return {};
  if (type == wanted) return value;
  if (is_primitive(type) && !is_primitive(wanted)) {
    const classfile::Type primitive = classfile::type_of(type);
    if (unboxed_type(wanted).value_or(primitive) != primitive) members_.abandon_unlinked(class_name_in(wanted));
    return box(value, primitive);
  }
  if (is_primitive(type)) {
    const ir::Type wider = ir::type_of(classfile::type_of(wanted));
    return wider == value.type ? value : code_.primitive(code_.emit(ir::Op::Convert, wider, {value.id}));
  }
  const classfile::Type boxed = unboxed_type(type).value_or(classfile::type_of(wanted));
  const std::string_view name = is_primitive(wanted) ? box_class(boxed) : class_name_in(wanted);
  const ClassId klass = world_.find_class(from, name);
  if (klass == ClassId::None) members_.abandon_unlinked(name);
  heap_.check_cast(value, klass);
  if (!is_primitive(wanted)) return value;
  for (const classfile::FieldInfo& field : world_.file_of(klass)->fields) {
    if (field.name == "value") return adapt(from, heap_.get_field(value, {klass, &field}), field.descriptor, wanted);
  }
  members_.abandon_unlinked(name);
}

Value Translator::call_lambda(const Referent& lambda, const Method& resolved, Values arguments) {
  const LambdaSite site = lambdas_.at(lambda.id);
  if (resolved.info->name != site.name || resolved.info->descriptor != site.erased) {
    if (resolved.holder != lambda.klass) members_.abandon_unlinked(name_of(world_, resolved));
    return call(resolved, arguments);
  }
  const classfile::MemberRef target = world_.source_of(site.from).pool.member(site.target.member_index);
  const classfile::MethodDescriptor erased = classfile::split_method_descriptor(site.erased);
  const classfile::MethodDescriptor instantiated = classfile::split_method_descriptor(site.instantiated);
  const classfile::MethodDescriptor implemented = classfile::split_method_descriptor(target.descriptor);
  if (site.target.kind == ReferenceKind::NewInvokeSpecial) {
    code_.abandon(Reason::Invoke, "it calls a constructor reference that the loop itself makes",
                  "write it as a lambda, or make it before the loop");
  }
  const std::string receiver = "L" + std::string(target.class_name) + ";";
  std::vector<std::string_view> wanted = implemented.parameters;
  if (site.target.kind != ReferenceKind::InvokeStatic) wanted.insert(wanted.begin(), receiver);
  if (site.target.kind < ReferenceKind::InvokeVirtual || target.class_name[0] == '[' ||
      instantiated.parameters.size() != erased.parameters.size() ||
      wanted.size() != lambda.parts.size() + erased.parameters.size()) {
    members_.abandon_unlinked(name_of(world_, resolved));
  }

  std::vector<Value> passed = lambda.parts;
  for (size_t i = 0; i < erased.parameters.size(); ++i) {
    const Value cast = adapt(site.from.holder, arguments[i + 1], erased.parameters[i], instantiated.parameters[i]);
    passed.push_back(adapt(site.from.holder, cast, instantiated.parameters[i], wanted[passed.size()]));
  }
  const Value result = call_named(site.from, site.target.member_index, site.target.kind, passed);
  return adapt(site.from.holder, result, implemented.result, erased.result);
}

}  // namespace craton::analyzer::flat
