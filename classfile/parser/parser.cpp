#include "classfile/parser/parser.hpp"

#include <bit>

#include "classfile/parser/access_flags.hpp"

namespace craton::classfile {
namespace {

constexpr uint32_t kMagic = 0xCAFEBABE;
constexpr uint16_t kPreviewMinorVersion = 0xFFFF;

}  // namespace

void Parser::parse() {
  parse_version();
  parse_pool();
  parse_header();
  parse_fields();
  parse_methods();
  file_.attributes = parse_attributes(
      in_, kInClass, [&](Attribute attribute, ByteReader& body) { parse_class_attribute(attribute, body); });
  in_.expect_end();
  if (bootstrap_methods_used_ > file_.bootstrap_methods.size()) {
    malformed("Bootstrap method {} is missing", bootstrap_methods_used_ - 1);
  }
}

// People search for these messages, so they are the ones that `java` gives.
void Parser::parse_version() {
  if (const uint32_t magic = in_.u32(); magic != kMagic) malformed("Incompatible magic value {}", magic);
  const uint16_t minor = file_.minor_version = in_.u16();
  const uint16_t major = file_.major_version = in_.u16();
  const uint16_t newest = options_.newest_major_version;
  auto refuse = [&](std::string_view format) {
    const std::string version = fmt::format("(class file version {}.{})", major, minor);
    throw FormatError{FormatError::Kind::UnsupportedVersion,
                      fmt::format(fmt::runtime(format), options_.name, version, newest),
                      major > newest ? major : uint16_t{0}};
  };
  if (major < kJava1) refuse("{} {} was compiled with an invalid major version");
  if (major > newest) {
    refuse(
        "{} has been compiled by a more recent version of the Java Runtime {}, this version of the Java Runtime only "
        "recognizes class file versions up to {}.0");
  }
  if (major < kJava12 || minor == 0) return;
  if (minor != kPreviewMinorVersion) refuse("{} {} was compiled with an invalid non-zero minor version");
  if (major != newest) refuse("{} {} was compiled with preview features that are unsupported");
  if (!options_.enable_preview)
    refuse("Preview features are not enabled for {} {}. Try running with '--enable-preview'");
}

void Parser::parse_header() {
  file_.access = class_flags(in_.u16(), kClassFlags);
  if (module_entry_ != 0) malformed("Constant {} belongs in a module's descriptor", module_entry_);
  file_.this_index = ByteReader(in_).u16();
  file_.name = named_class("the class itself");
  if (file_.name == kObjectName && ByteReader(in_).u16() == 0) {
    in_.u16();
  } else {
    file_.super_name = named_class("the superclass");
  }
  if ((file_.access & kInterface) != 0 && file_.super_name != kObjectName) {
    malformed("An interface's superclass must be java/lang/Object");
  }
  for (uint16_t count = in_.u16(); count > 0; --count) file_.interfaces.push_back(named_class("an interface"));
  if (strict_ && file_.interfaces.size() > 1) {
    std::vector<std::string_view> names = file_.interfaces;
    if (const std::string_view* twice = find_duplicate(names)) malformed("Duplicate interface {}", *twice);
  }
}

uint16_t Parser::class_flags(uint16_t written, uint16_t defined) const {
  if (version() >= kJava9 && (written & kModule) != 0) {
    throw FormatError{FormatError::Kind::ModuleDescriptor,
                      fmt::format("{} is not a class because access_flag ACC_MODULE is set", options_.name)};
  }
  uint16_t flags = written & defined;
  if ((flags & kInterface) != 0 && version() < kJava6) flags |= kAbstract;
  if (strict_ && !legal_class_flags(flags, version())) malformed("Illegal class modifiers {:#06x}", flags);
  return flags;
}

std::string_view Parser::named_class(std::string_view role) {
  const std::string_view name = pool_.class_name(entry(in_.u16(), Tag::Class, role));
  if (name.starts_with('[')) malformed("The array type {} cannot be {}", name, role);
  return name;
}

void Parser::parse_class_attribute(Attribute attribute, ByteReader& body) {
  switch (attribute) {
    case Attribute::SourceFile: file_.source_file = pool_.utf8(entry(body.u16(), Tag::Utf8, "the source file")); break;
    case Attribute::InnerClasses:
      parse_inner_classes(body);
      if (version() < kJava5) return;  // Some old compilers got its length wrong.
      break;
    case Attribute::EnclosingMethod:
      file_.enclosing_method = {entry(body.u16(), Tag::Class, "the enclosing class"),
                                optional_entry(body.u16(), Tag::NameAndType, "the enclosing method")};
      break;
    case Attribute::BootstrapMethods: parse_bootstrap_methods(body); break;
    case Attribute::NestHost:
    case Attribute::NestMembers:
      if (std::exchange(has_nest_, true)) malformed("Both NestHost and NestMembers attributes");
      if (attribute == Attribute::NestHost) {
        file_.nest_host = entry(body.u16(), Tag::Class, "the nest host");
      } else {
        file_.nest_members = class_list(body, "a nest member");
      }
      break;
    case Attribute::PermittedSubclasses:
      if ((file_.access & kFinal) != 0) malformed("A final class cannot have a PermittedSubclasses attribute");
      file_.permitted_subclasses = class_list(body, "a permitted subclass");
      break;
    case Attribute::Record: parse_record(body); break;
    default: return;
  }
  body.expect_end();
}

void Parser::parse_inner_classes(ByteReader& body) {
  for (uint16_t count = body.u16(); count > 0; --count) {
    const InnerClass inner{
        entry(body.u16(), Tag::Class, "an inner class"), optional_entry(body.u16(), Tag::Class, "an outer class"),
        optional_entry(body.u16(), Tag::Utf8, "an inner class's name"), class_flags(body.u16(), kInnerClassFlags)};
    if (inner.outer_class != 0) {
      const std::string_view outer = pool_.class_name(inner.outer_class);
      if (outer.starts_with('[')) malformed("The array type {} cannot be an outer class", outer);
      if (inner.outer_class == inner.inner_class) malformed("{} is its own outer class", outer);
    }
    file_.inner_classes.push_back(inner);
  }
  if (!strict_ || version() < kJava5) return;
  std::vector<uint64_t> rows;
  rows.reserve(file_.inner_classes.size());
  for (const InnerClass& inner : file_.inner_classes) rows.push_back(std::bit_cast<uint64_t>(inner));
  if (const uint64_t* twice = find_duplicate(rows)) {
    malformed("Duplicate inner class {}", pool_.class_name(std::bit_cast<InnerClass>(*twice).inner_class));
  }
}

void Parser::parse_bootstrap_methods(ByteReader& body) {
  for (uint16_t count = body.u16(); count > 0; --count) {
    BootstrapMethod& method = file_.bootstrap_methods.emplace_back();
    method.method_handle = entry(body.u16(), Tag::MethodHandle, "a bootstrap method");
    for (uint16_t arguments = body.u16(); arguments > 0; --arguments) {
      const uint16_t index = method.arguments.emplace_back(body.u16());
      if (!is_loadable(pool_.tag(index))) malformed("Constant {} cannot be a bootstrap method's argument", index);
    }
  }
}

void Parser::parse_record(ByteReader& body) {
  std::vector<MemberInfo>& components = file_.record_components.emplace();
  for (uint16_t count = body.u16(); count > 0; --count) {
    components.push_back({0, text(body.u16(), Grammar::FieldName), text(body.u16(), Grammar::FieldDescriptor),
                          parse_attributes(body, kInComponent, [](Attribute, ByteReader&) {})});
  }
}

std::vector<uint16_t> Parser::class_list(ByteReader& body, std::string_view role) const {
  std::vector<uint16_t> classes;
  for (uint16_t count = body.u16(); count > 0; --count) classes.push_back(entry(body.u16(), Tag::Class, role));
  return classes;
}

Result<std::unique_ptr<ClassFile>, FormatError> parse_class(std::vector<uint8_t> bytes, const ParseOptions& options) {
  auto file = std::make_unique<ClassFile>();
  file->bytes = std::move(bytes);
  try {
    Parser(*file, options).parse();
    return file;
  } catch (Malformed& error) {
    const std::string_view name = file->name.empty() ? options.name : file->name;
    std::string& message = error.message;
    if (message != "Truncated class file" && !name.empty()) {
      message += fmt::format("{} {}", message.ends_with("class file") ? "" : " in class file", name);
    }
    return FormatError{FormatError::Kind::Malformed, std::move(message)};
  } catch (FormatError& error) {
    return std::move(error);
  }
}

}  // namespace craton::classfile
