#pragma once

// The simulator has no machine code. Its "cubin" is the PTX text, and what ptxas said of it, behind a header that names
// the device it is for, with a checksum, so that a cache of cubins can be tested.

#include <optional>
#include <string>
#include <string_view>

namespace craton::sim {

std::string make_cubin(std::string_view ptx, std::string_view assembler_log, int architecture);

struct Image {
  std::string ptx;
  std::optional<std::string_view> assembler_log = {};  // A cubin's, which needs no assembling again.
};

// An image is PTX, such a cubin for this architecture, or one of nvcc's cubins or fatbins that carries its PTX.
// `text` is what it has before its first NUL.
Image read_image(std::string_view text, int architecture);

}  // namespace craton::sim
