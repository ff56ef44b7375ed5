#include "classfile/class_file.hpp"

namespace craton::classfile {
namespace {

// Visits the rows of every debug table of that name: a method may have several.
template <size_t kRowSize, typename Visit>
void for_each_row(const ConstantPool& pool, const Code& code, std::string_view table, Visit visit) {
  code.attributes.for_each(pool, [&](std::string_view name, Bytes body) {
    if (name != table) return;
    for (size_t at = 2; at + kRowSize <= body.size(); at += kRowSize) visit(&body[at]);
  });
}

}  // namespace

std::optional<Bytes> Attributes::find(const ConstantPool& pool, std::string_view name) const {
  std::optional<Bytes> found;
  for_each(pool, [&](std::string_view candidate, Bytes body) {
    if (!found && candidate == name) found = body;
  });
  return found;
}

std::optional<int> ClassFile::line_of(const Code& code, uint32_t bci) const {
  std::optional<int> line;
  uint32_t nearest = 0;
  for_each_row<4>(pool, code, "LineNumberTable", [&](const uint8_t* row) {
    const uint32_t start = read_u16(row);
    const bool exact_already = line && nearest == bci;
    if (start > bci || start < nearest || exact_already) return;
    nearest = start;
    line = read_u16(row + 2);
  });
  return line;
}

std::optional<std::string_view> ClassFile::local_name(const Code& code, uint16_t slot, uint32_t bci) const {
  std::optional<std::string_view> found;
  for_each_row<10>(pool, code, "LocalVariableTable", [&](const uint8_t* row) {
    const bool live = bci - read_u16(row) < read_u16(row + 2);
    const uint16_t name_index = read_u16(row + 4);
    if (!found && live && read_u16(row + 8) == slot && pool.tag(name_index) == Tag::Utf8) found = pool.utf8(name_index);
  });
  return found;
}

}  // namespace craton::classfile
