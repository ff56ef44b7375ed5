#include "cuda-sim/driver/cubin.hpp"

#include "cuda-sim/base/error.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";
constexpr char kEndOfLog = '\f';

std::string header(int architecture) { return fmt::format("{} cuda-sim sm_{} ", kElfMagic, architecture); }

std::string with_header(std::string_view body, int architecture) {
  return fmt::format("{}{:016x}\n{}", header(architecture), std::hash<std::string_view>()(body), body);
}

}  // namespace

std::string make_cubin(std::string_view ptx, std::string_view assembler_log, int architecture) {
  return with_header(fmt::format("{}{}{}", assembler_log, kEndOfLog, ptx), architecture);
}

Image read_image(std::string_view image, int architecture) {
  if (!image.starts_with(kElfMagic)) return {image};
  if (!image.starts_with(header(architecture))) {
    throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU, "the cubin was not made for this simulated device");
  }
  std::string_view body = image.substr(image.find('\n') + 1);
  if (image != with_header(body, architecture)) violate(CUDA_ERROR_INVALID_IMAGE, "the cubin is damaged");
  size_t log_bytes = body.find(kEndOfLog);
  return {body.substr(log_bytes + 1), body.substr(0, log_bytes)};
}

}  // namespace craton::sim
