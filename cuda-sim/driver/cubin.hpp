#pragma once

// The simulator has no machine code. Its "cubin" is the PTX text behind a header that names the device it is for,
// with a checksum, so that a cache of cubins can be tested.

#include <string>
#include <string_view>

namespace craton::sim {

std::string make_cubin(std::string_view ptx, int architecture);

// The PTX in an image, which is either PTX already or a cubin for this architecture.
std::string_view ptx_in_image(std::string_view image, int architecture);

}  // namespace craton::sim
