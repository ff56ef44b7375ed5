#include "classfile/annotations.hpp"

#include <algorithm>

#include "classfile/byte_reader.hpp"

namespace craton::classfile {
namespace {

class AnnotationReader {
 public:
  AnnotationReader(const ConstantPool& pool, ByteReader in) : pool_(pool), in_(in) {}

  void read_all(std::vector<Annotation>& annotations) {
    for (uint16_t count = in_.u16(); count > 0; --count) annotations.push_back({text(), elements(1)});
    in_.expect_end();
  }

 private:
  uint16_t entry(Tag tag) {
    const uint16_t index = in_.u16();
    if (pool_.tag(index) != tag) malformed("An annotation refers to constant {}, which is of the wrong kind", index);
    return index;
  }

  std::string_view text() { return pool_.utf8(entry(Tag::Utf8)); }

  std::vector<AnnotationValue> elements(int depth) {
    std::vector<AnnotationValue> values;
    for (uint16_t count = in_.u16(); count > 0; --count) values.push_back(value(text(), depth));
    return values;
  }

  AnnotationValue value(std::string_view name, int depth) {
    if (depth > kMaxAnnotationNesting) malformed("Annotations are nested more than {} deep", kMaxAnnotationNesting);
    AnnotationValue out;
    out.name = name;
    out.tag = static_cast<char>(in_.u8());
    switch (out.tag) {
      case 'B':
      case 'C':
      case 'I':
      case 'S':
      case 'Z': out.integer = pool_.int_value(entry(Tag::Integer)); break;
      case 'J': out.integer = pool_.long_value(entry(Tag::Long)); break;
      case 'F': entry(Tag::Float); break;
      case 'D': entry(Tag::Double); break;
      case 'e': entry(Tag::Utf8); [[fallthrough]];  // The enum's type comes before the constant's name.
      case 's':
      case 'c': out.text = text(); break;
      case '@':
        out.text = text();
        out.children = elements(depth + 1);
        break;
      case '[':
        for (uint16_t count = in_.u16(); count > 0; --count) out.children.push_back(value({}, depth + 1));
        break;
      default: malformed("Unknown annotation element tag {}", static_cast<uint8_t>(out.tag));
    }
    return out;
  }

  const ConstantPool& pool_;
  ByteReader in_;
};

}  // namespace

const AnnotationValue* Annotation::find(std::string_view name) const {
  const auto found = std::ranges::find(elements, name, &AnnotationValue::name);
  return found == elements.end() ? nullptr : &*found;
}

Result<std::vector<Annotation>> read_annotations(const ConstantPool& pool, const Attributes& attributes) {
  std::vector<Annotation> annotations;
  try {
    attributes.for_each(pool, [&](std::string_view name, Bytes body) {
      if (name == "RuntimeVisibleAnnotations" || name == "RuntimeInvisibleAnnotations") {
        AnnotationReader(pool, ByteReader(body, name)).read_all(annotations);
      }
    });
  } catch (Malformed& error) {
    return Error{std::move(error.message)};
  }
  return annotations;
}

std::optional<Annotation> find_annotation(const ConstantPool& pool, const Attributes& attributes,
                                          std::string_view descriptor) {
  Result<std::vector<Annotation>> annotations = read_annotations(pool, attributes);
  if (!annotations) return std::nullopt;
  const auto found = std::ranges::find(*annotations, descriptor, &Annotation::descriptor);
  return found != annotations->end() ? std::optional(std::move(*found)) : std::nullopt;
}

}  // namespace craton::classfile
