#include "cuda-sim/driver/cubin.hpp"

#include "cuda-sim/base/error.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";

std::string header(int architecture) { return fmt::format("{} cuda-sim sm_{} ", kElfMagic, architecture); }

}  // namespace

std::string make_cubin(std::string_view ptx, int architecture) {
  return fmt::format("{}{:016x}\n{}", header(architecture), std::hash<std::string_view>()(ptx), ptx);
}

std::string_view ptx_in_image(std::string_view image, int architecture) {
  if (!image.starts_with(kElfMagic)) return image;
  if (!image.starts_with(header(architecture))) {
    throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU, "the cubin was not made for this simulated device");
  }
  std::string_view ptx = image.substr(image.find('\n') + 1);
  if (image != make_cubin(ptx, architecture)) violate(CUDA_ERROR_INVALID_IMAGE, "the cubin is damaged");
  return ptx;
}

}  // namespace craton::sim
