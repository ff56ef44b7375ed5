#include <iterator>

#include "classfile/parser/parser.hpp"

namespace craton::classfile {
namespace {

struct AttributeRule {
  std::string_view name;
  Attribute attribute;
  uint16_t since;
  uint8_t places;
  bool repeats = false;
};

constexpr uint8_t kInDeclaration = kInClass | kInField | kInMethod;
constexpr uint8_t kInAnnotated = kInDeclaration | kInComponent;

#define RULE(name, ...) {#name, Attribute::name, __VA_ARGS__}
constexpr AttributeRule kRules[] = {
    {"", Attribute::Other, kJava1, 0},
    RULE(Code, kJava1, kInMethod),
    RULE(LineNumberTable, kJava1, kInCode, true),
    RULE(LocalVariableTable, kJava1, kInCode, true),
    RULE(LocalVariableTypeTable, kJava5, kInCode, true),
    RULE(StackMapTable, kJava6, kInCode),
    RULE(ConstantValue, kJava1, kInField, true),  // Counted where it applies, which is to static fields.
    RULE(Exceptions, kJava1, kInMethod, true),
    RULE(Signature, kJava5, kInAnnotated),
    RULE(SourceFile, kJava1, kInClass),
    RULE(InnerClasses, kJava1, kInClass),
    RULE(EnclosingMethod, kJava5, kInClass),
    RULE(BootstrapMethods, kJava7, kInClass),
    RULE(NestHost, kJava11, kInClass),
    RULE(NestMembers, kJava11, kInClass),
    RULE(PermittedSubclasses, kJava17, kInClass),
    RULE(Record, kJava16, kInClass),
    RULE(MethodParameters, kJava1, kInMethod),
    RULE(Deprecated, kJava1, kInDeclaration, true),
    RULE(Synthetic, kJava1, kInDeclaration, true),
    RULE(SourceDebugExtension, kJava1, kInClass),
    RULE(AnnotationDefault, kJava5, kInMethod),
    RULE(RuntimeVisibleAnnotations, kJava5, kInAnnotated),
    RULE(RuntimeInvisibleAnnotations, kJava5, kInAnnotated),
    RULE(RuntimeVisibleParameterAnnotations, kJava5, kInMethod),
    RULE(RuntimeInvisibleParameterAnnotations, kJava5, kInMethod),
    RULE(RuntimeVisibleTypeAnnotations, kJava5, kInAnnotated),
    RULE(RuntimeInvisibleTypeAnnotations, kJava5, kInAnnotated),
};
#undef RULE

constexpr bool rules_follow_the_enum() {
  for (size_t i = 0; i < std::size(kRules); ++i) {
    if (kRules[i].attribute != static_cast<Attribute>(i)) return false;
  }
  return true;
}
static_assert(rules_follow_the_enum() && std::size(kRules) <= 32);

Attribute attribute_named(std::string_view name, uint16_t version) {
  for (const AttributeRule& rule : kRules) {
    if (rule.name == name && version >= rule.since) return rule.attribute;
  }
  return Attribute::Other;
}

}  // namespace

// `seen` has a bit for each attribute that the same table has had.
Attribute Parser::identify(uint16_t name_index, Place place, uint32_t& seen) {
  std::optional<Attribute>& attribute = text_facts_[name_index].attribute;
  if (!attribute) attribute = attribute_named(pool_.utf8(name_index), version());
  const auto number = static_cast<size_t>(*attribute);
  const AttributeRule& rule = kRules[number];
  if ((rule.places & place) == 0) return Attribute::Other;
  if (!rule.repeats && (seen >> number & 1) != 0) malformed("Multiple {} attributes", rule.name);
  seen |= 1U << number;
  return *attribute;
}

// Checks the attributes from which the parser keeps nothing and which need nothing but the pool.
void Parser::check_common_attribute(Attribute attribute, ByteReader& body) const {
  switch (attribute) {
    case Attribute::Signature: entry(body.u16(), Tag::Utf8, "a generic signature"); break;
    case Attribute::Exceptions: class_list(body, "a declared exception"); break;
    case Attribute::MethodParameters: body.take(4 * body.u8()); break;
    case Attribute::Deprecated:
    case Attribute::Synthetic: break;
    default: return;
  }
  body.expect_end();
}

}  // namespace craton::classfile
