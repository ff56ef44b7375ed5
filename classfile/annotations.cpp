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

class IndexFinder {
 public:
  IndexFinder(std::string_view attribute, Bytes body) : attribute_(attribute), body_(body), in_(body, attribute) {}

  std::vector<size_t> find() && try {
    if (attribute_ == "AnnotationDefault") {
      value(1);
    } else {
      for (int lists = attribute_.ends_with("ParameterAnnotations") ? in_.u8() : 1; lists > 0; --lists) list();
    }
    return std::move(offsets_);
  } catch (const Malformed&) {
    return std::move(offsets_);
  }

 private:
  void index() { offsets_.push_back(in_.take(2).data() - body_.data()); }

  void list() {
    for (uint16_t count = in_.u16(); count > 0; --count) {
      if (attribute_.ends_with("TypeAnnotations")) skip_target();
      annotation(1);
    }
  }

  // JVMS 4.7.20, outside code.
  void skip_target() {
    const uint8_t kind = in_.u8();
    const bool is_empty = kind >= 0x13 && kind <= 0x15;
    in_.take(is_empty ? 0 : kind <= 0x01 || kind == 0x16 ? 1 : 2);
    in_.take(size_t{2} * in_.u8());
  }

  void annotation(int depth) {
    index();
    for (uint16_t count = in_.u16(); count > 0; --count) {
      index();
      value(depth);
    }
  }

  void value(int depth) {
    if (depth > kMaxAnnotationNesting) malformed("Annotations are nested more than {} deep", kMaxAnnotationNesting);
    const auto tag = static_cast<char>(in_.u8());
    if (tag == '@') return annotation(depth + 1);
    if (tag == 'e') index();
    if (tag != '[') return index();
    for (uint16_t count = in_.u16(); count > 0; --count) value(depth + 1);
  }

  std::string_view attribute_;
  Bytes body_;
  ByteReader in_;
  std::vector<size_t> offsets_;
};

}  // namespace

std::vector<size_t> find_indices_in_annotations(std::string_view attribute, Bytes body) {
  return IndexFinder(attribute, body).find();
}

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
