#include "classfile/byte_reader.hpp"

namespace craton::classfile {

void throw_malformed(fmt::string_view format, fmt::format_args args) { throw Malformed{fmt::vformat(format, args)}; }

void ByteReader::fail(std::string_view problem) const {
  if (attribute_.empty()) malformed("{} class file", problem);
  malformed("{} {} attribute", problem, attribute_);
}

}  // namespace craton::classfile
