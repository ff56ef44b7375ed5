#include "classfile/modified_utf8.hpp"
#include "classfile/parser/parser.hpp"

namespace craton::classfile {
namespace {

struct TagRule {
  std::string_view name;
  uint8_t size = 0;  // Of the entry after its tag, without a Utf8's text.
  uint16_t since = UINT16_MAX;
};

constexpr TagRule kTagRules[] = {
    {},
    {"Utf8", 2, kJava1},
    {},
    {"Integer", 4, kJava1},
    {"Float", 4, kJava1},
    {"Long", 8, kJava1},
    {"Double", 8, kJava1},
    {"Class", 2, kJava1},
    {"String", 2, kJava1},
    {"Fieldref", 4, kJava1},
    {"Methodref", 4, kJava1},
    {"InterfaceMethodref", 4, kJava1},
    {"NameAndType", 4, kJava1},
    {},
    {},
    {"MethodHandle", 3, kJava7},
    {"MethodType", 2, kJava7},
    {"Dynamic", 4, kJava11},
    {"InvokeDynamic", 4, kJava7},
    {"Module", 2, kJava9},
    {"Package", 2, kJava9},
};

constexpr std::string_view kGrammarNames[] = {"class name", "field name", "method name", "field descriptor",
                                              "method descriptor"};

const TagRule& tag_rule(uint8_t tag, uint16_t version) {
  if (tag >= std::size(kTagRules) || kTagRules[tag].size == 0) malformed("Unknown constant tag {}", tag);
  const TagRule& rule = kTagRules[tag];
  if (version < rule.since) malformed("A {} constant needs class file version {}", rule.name, rule.since);
  return rule;
}

}  // namespace

void Parser::parse_pool() {
  const uint16_t count = in_.u16();
  if (count == 0) malformed("Illegal constant pool size 0");
  const uint8_t* const start = in_.rest().data();
  std::vector<uint32_t> offsets(count);
  for (uint16_t index = 1; index < count; ++index) {
    offsets[index] = static_cast<uint32_t>(in_.rest().data() - file_.bytes.data());
    const uint8_t number = in_.u8();
    const Bytes body = in_.take(tag_rule(number, version()).size);
    const auto tag = static_cast<Tag>(number);
    if (tag == Tag::Utf8) {
      const Bytes bytes = in_.take(read_u16(body.data()));
      if (strict_ &&
          !is_modified_utf8({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, version() < kJava4)) {
        malformed("Constant {} is not modified UTF-8", index);
      }
    } else if (tag == Tag::Long || tag == Tag::Double) {
      if (++index == count) malformed("The constant pool ends inside an eight-byte constant");
    }
  }
  file_.pool_bytes = {start, in_.rest().data()};
  file_.pool = ConstantPool(file_.bytes.data(), std::move(offsets));
  text_facts_.resize(count);

  for (uint16_t index = 1; index < count; ++index) check_references(index);
  if (!strict_) return;
  for (uint16_t index = 1; index < count; ++index) check_meaning(index);
}

// That an entry points at entries of the right kinds, which ConstantPool's accessors rely on.
void Parser::check_references(uint16_t index) {
  switch (pool_.tag(index)) {
    case Tag::NameAndType: entry(pool_.second(index), Tag::Utf8, "a descriptor"); [[fallthrough]];
    case Tag::Class:
    case Tag::String:
    case Tag::MethodType: entry(pool_.first(index), Tag::Utf8, "the text of another constant"); break;
    case Tag::Fieldref:
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
      entry(pool_.first(index), Tag::Class, "a member's class");
      entry(pool_.second(index), Tag::NameAndType, "a member's name and type");
      break;
    case Tag::Dynamic:
    case Tag::InvokeDynamic:
      bootstrap_methods_used_ = std::max<size_t>(bootstrap_methods_used_, pool_.first(index) + 1);
      entry(pool_.second(index), Tag::NameAndType, "a dynamic constant's name and type");
      break;
    case Tag::MethodHandle: check_method_handle(index); break;
    case Tag::Module:
    case Tag::Package: module_entry_ = index; break;
    default: break;
  }
}

void Parser::check_method_handle(uint16_t index) const {
  const auto [kind, member] = pool_.method_handle(index);
  if (kind < ReferenceKind::GetField || kind > ReferenceKind::InvokeInterface) {
    malformed("Unknown method handle kind {} in constant {}", static_cast<int>(kind), index);
  }
  const bool either =
      (kind == ReferenceKind::InvokeStatic || kind == ReferenceKind::InvokeSpecial) && version() >= kJava8;
  const bool of_interface =
      kind == ReferenceKind::InvokeInterface || (either && pool_.tag(member) == Tag::InterfaceMethodref);
  const Tag method = of_interface ? Tag::InterfaceMethodref : Tag::Methodref;
  entry(member, kind <= ReferenceKind::PutStatic ? Tag::Fieldref : method, "a method handle's member");
}

// That the names and descriptors which an entry leads to suit it.
void Parser::check_meaning(uint16_t index) {
  switch (const Tag tag = pool_.tag(index)) {
    case Tag::Class: text(pool_.first(index), Grammar::ClassName); break;
    case Tag::MethodType: text(pool_.first(index), Grammar::MethodDescriptor); break;
    case Tag::NameAndType:
      if (pool_.name_and_type(index).descriptor.starts_with('(')) {
        check_method_type(text(pool_.first(index), Grammar::MethodName), pool_.second(index));
      } else {
        text(pool_.first(index), Grammar::FieldName);
        text(pool_.second(index), Grammar::FieldDescriptor);
      }
      break;
    case Tag::Fieldref:
    case Tag::Dynamic: text(pool_.second(pool_.second(index)), Grammar::FieldDescriptor); break;
    case Tag::Methodref:
    case Tag::InterfaceMethodref:
    case Tag::InvokeDynamic:
      text(pool_.second(pool_.second(index)), Grammar::MethodDescriptor);
      if (tag == Tag::Methodref && pool_.member(index).name == kInitializerName) {
        malformed("Constant {} refers to <clinit>", index);
      }
      break;
    case Tag::MethodHandle: {
      const auto [kind, member] = pool_.method_handle(index);
      if (kind <= ReferenceKind::PutStatic || kind == ReferenceKind::InvokeInterface) break;
      const std::string_view name = pool_.member(member).name;
      if ((name == kConstructorName) != (kind == ReferenceKind::NewInvokeSpecial)) {
        malformed("A method handle of kind {} cannot refer to {}", static_cast<int>(kind), name);
      }
      break;
    }
    default: break;
  }
}

void Parser::check_method_type(std::string_view name, uint16_t descriptor) {
  const std::string_view type = text(descriptor, Grammar::MethodDescriptor);
  if (!strict_ || !name.starts_with('<')) return;
  if (name == kInitializerName && version() >= kJava7 ? type != "()V" : !type.ends_with('V')) {
    malformed("Illegal descriptor \"{}\" for {}", type, name);
  }
}

std::string_view Parser::text(uint16_t index, Grammar grammar) {
  const auto number = static_cast<size_t>(grammar);
  const std::string_view written = pool_.utf8(entry(index, Tag::Utf8, "a name or a descriptor"));
  if (uint8_t& known = text_facts_[index].grammars; strict_ && (known >> number & 1) == 0) {
    if (!matches(grammar, written, version())) malformed("Illegal {} \"{}\"", kGrammarNames[number], written);
    known |= 1U << number;
  }
  return written;
}

void Parser::wrong_entry(uint16_t index, Tag tag, std::string_view role) {
  malformed("Constant {} is not the {} needed for {}", index, kTagRules[static_cast<size_t>(tag)].name, role);
}

}  // namespace craton::classfile
