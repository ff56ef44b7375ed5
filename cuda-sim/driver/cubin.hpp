#pragma once

// The simulator has no machine code. Its "cubin" is the PTX text, and what ptxas said of it, behind a header that names
// the device it is for, with a checksum, so that a cache of cubins can be tested.

#include <optional>
#include <string>
#include <string_view>

namespace craton::sim {

std::string make_cubin(std::string_view ptx, std::string_view assembler_log, int architecture);

struct Image {
  std::string_view ptx;
  std::optional<std::string_view> assembler_log = {};  // A cubin's, which needs no assembling again.
};

// An image is either PTX or a cubin for this architecture.
Image read_image(std::string_view image, int architecture);

}  // namespace craton::sim
