#include "cuda-sim/driver/cubin.hpp"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "cuda-sim/base/error.hpp"

namespace craton::sim {
namespace {

constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kNvidiaCubinMagic = "\177ELF\2";
constexpr std::string_view kFatbinMagic = "\x50\xED\x55\xBA";
constexpr char kEndOfLog = '\f';

std::string header(int architecture) { return fmt::format("{} cuda-sim sm_{} ", kElfMagic, architecture); }

std::string with_header(std::string_view body, int architecture) {
  return fmt::format("{}{:016x}\n{}", header(architecture), std::hash<std::string_view>()(body), body);
}

template <class T>
T read_at(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

// With -lineinfo or -G, ptxas keeps its input in a section, with a NUL after each line.
std::string ptx_in_cubin(const char* cubin, int architecture) {
  const auto file = read_at<Elf64_Ehdr>(cubin);
  int built_for = static_cast<uint8_t>(file.e_ident[EI_ABIVERSION] >= 8 ? file.e_flags >> 8 : file.e_flags);
  if (built_for / 10 != architecture / 10 || built_for > architecture) {
    throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU,
                  fmt::format("a cubin for sm_{} cannot run on sm_{}", built_for, architecture));
  }
  auto section_at = [&](size_t index) { return read_at<Elf64_Shdr>(cubin + file.e_shoff + index * file.e_shentsize); };
  const char* names = cubin + section_at(file.e_shstrndx).sh_offset;
  for (size_t i = 0; i < file.e_shnum; ++i) {
    Elf64_Shdr section = section_at(i);
    if (std::string_view(names + section.sh_name) != ".nv_debug_ptx_txt") continue;
    std::string ptx(cubin + section.sh_offset, section.sh_size);
    std::ranges::replace(ptx, '\0', '\n');
    return ptx;
  }
  throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU,
                "the simulator runs only PTX: build the cubin with -lineinfo, which keeps it");
}

struct FatbinHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t header_bytes;
  uint64_t entry_bytes;
};

struct FatbinEntry {
  static constexpr uint16_t kPtx = 1;

  uint16_t kind;
  uint16_t version;
  uint32_t header_bytes;
  uint64_t payload_bytes;
  uint32_t compressed_bytes;
  uint32_t options_offset;
  uint32_t ptx_version;
  int32_t architecture;
};

// That for the newest architecture which the device can run.
std::string ptx_in_fatbin(const char* fatbin, int architecture) {
  const auto file = read_at<FatbinHeader>(fatbin);
  const char* entries = fatbin + file.header_bytes;
  std::string_view best;
  int newest = 0;
  for (uint64_t at = 0; at < file.entry_bytes;) {
    const auto entry = read_at<FatbinEntry>(entries + at);
    if (entry.header_bytes < sizeof entry) violate(CUDA_ERROR_INVALID_IMAGE, "the fatbin is damaged");
    if (entry.kind == FatbinEntry::kPtx && entry.compressed_bytes == 0 && entry.architecture <= architecture &&
        entry.architecture > newest) {
      best = {entries + at + entry.header_bytes, entry.payload_bytes};
      newest = entry.architecture;
    }
    at += entry.header_bytes + entry.payload_bytes;
  }
  if (newest == 0) {
    throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU,
                  fmt::format("the simulator runs only PTX: build the fatbin with -no-compress, for sm_{} or older",
                              architecture));
  }
  return std::string(best.substr(0, best.find('\0')));
}

}  // namespace

std::string make_cubin(std::string_view ptx, std::string_view assembler_log, int architecture) {
  return with_header(fmt::format("{}{}{}", assembler_log, kEndOfLog, ptx), architecture);
}

Image read_image(std::string_view text, int architecture) {
  if (text.starts_with(kFatbinMagic)) return {ptx_in_fatbin(text.begin(), architecture)};
  if (text.starts_with(kNvidiaCubinMagic)) return {ptx_in_cubin(text.begin(), architecture)};
  if (!text.starts_with(kElfMagic)) {
    if (text.find(".version") == std::string_view::npos)
      violate(CUDA_ERROR_INVALID_IMAGE, "the image is no cubin, no fatbin, and no PTX with a .version");
    return {std::string(text)};
  }
  if (!text.starts_with(header(architecture))) {
    throw Failure(CUDA_ERROR_NO_BINARY_FOR_GPU, "the cubin was not made for this simulated device");
  }
  std::string_view body = text.substr(text.find('\n') + 1);
  if (text != with_header(body, architecture)) violate(CUDA_ERROR_INVALID_IMAGE, "the cubin is damaged");
  size_t log_bytes = body.find(kEndOfLog);
  return {std::string(body.substr(log_bytes + 1)), body.substr(0, log_bytes)};
}

}  // namespace craton::sim
