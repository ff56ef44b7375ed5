#include "support/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/random.h>

#include <cstdint>
#include <cstdio>
#include <tuple>

namespace craton {

std::error_code replace_file(const std::string& path, std::string_view bytes) {
  uint64_t noise = getpid();
  std::ignore = getrandom(&noise, sizeof noise, GRND_NONBLOCK);
  const std::string draft = fmt::format("{}.{:x}", path, noise);
  const File file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (file.descriptor() >= 0 && file.write_all(bytes) && rename(draft.c_str(), path.c_str()) == 0) return {};
  const std::error_code error(errno, std::generic_category());
  if (file.descriptor() >= 0) unlink(draft.c_str());
  return error;
}

}  // namespace craton
