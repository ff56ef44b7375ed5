#include "offload-cache/config/output_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "offload-cache/observe/loggers.hpp"
#include "support/file.hpp"

namespace craton::offload {
namespace {

constexpr std::string_view kProcessMark = "%p";

std::error_code last_error() { return {errno, std::generic_category()}; }

Error failure_to_write(std::string_view what, std::string_view path, std::error_code error) {
  return {fmt::format("cannot write {} to {}: {}", what, path, error.message())};
}

void warn_of(const Error& error) { kDecisions.log(LogLevel::Warn, "gpu offload: {}", error.message); }

std::string with_process_id(std::string path) {
  for (size_t at = 0; (at = path.find(kProcessMark)) != std::string::npos;) {
    path.replace(at, kProcessMark.size(), std::to_string(getpid()));
  }
  return path;
}

// report.json, report.PID.json, and then report.PID-2.json and so on, since containers repeat each other's IDs.
std::string candidate(std::filesystem::path path, int attempt) {
  if (attempt == 0) return path;
  const std::string repeat = attempt > 1 ? fmt::format("-{}", attempt) : "";
  return path.replace_extension(fmt::format("{}{}{}", getpid(), repeat, path.extension().string()));
}

// /dev/stdout may lead to a plain file, which all the processes of a job hold open.
bool is_stream(const std::string& path, const struct stat& status) {
  return !S_ISREG(status.st_mode) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/");
}

// False if another process has the lock. A file system without locks refuses nobody.
bool try_lock(int descriptor) { return lockf(descriptor, F_TLOCK, 0) == 0 || (errno != EACCES && errno != EAGAIN); }

// The absolute path of a file that no other VM will write, or none for none. What it holds is left for now.
// Its descriptor stays open, for a lock that ends when the process has written the file and closed it, or dies.
Result<std::string> claim(std::string_view what, const std::string& pattern, bool is_one_of_many) {
  if (pattern.empty()) return pattern;
  const std::string wanted = with_process_id(pattern);
  const bool spares_earlier = is_one_of_many || wanted != pattern;
  for (int attempt = 0;; ++attempt) {
    const std::string path = candidate(wanted, attempt);
    const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    struct stat status{};
    if (descriptor < 0 || fstat(descriptor, &status) != 0) return failure_to_write(what, path, last_error());
    const bool is_shared = is_stream(path, status);
    const bool is_held = !is_shared && try_lock(descriptor) && !(spares_earlier && lseek(descriptor, 0, SEEK_END) > 0);
    if (!is_held) close(descriptor);
    if (!is_held && !is_shared) continue;
    if (attempt > 0) warn_of({fmt::format("{} is another process's, so {} goes to {}", wanted, what, path)});
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored).string();
  }
}

}  // namespace

Result<OutputFiles> OutputFiles::create(const Options& options) {
  OutputFiles files;
  if (!options.ptx_folder.empty()) {
    std::error_code error;
    files.ptx_folder_ = std::filesystem::absolute(with_process_id(options.ptx_folder), error);
    if (!error) std::filesystem::create_directories(files.ptx_folder_, error);
    if (!error && access(files.ptx_folder_.c_str(), W_OK | X_OK) != 0) error = last_error();
    if (error) return Error{fmt::format("cannot write PTX into {}: {}", options.ptx_folder, error.message())};
  }
  const bool is_one_of_many = options.device == kUnassignedDevice;
  files.report_file_ = CRATON_TRY_VALUE(claim("the GPU report", options.report_file, is_one_of_many));
  files.trace_file_ = CRATON_TRY_VALUE(claim("the GPU trace", options.trace_file, is_one_of_many));
  return files;
}

// The hash tells apart the kernels of one method, and methods whose names look alike once escaped.
void OutputFiles::write(const ptx::Kernel& kernel) const {
  if (!dumps_ptx()) return;
  const auto hash = static_cast<uint32_t>(std::hash<std::string>()(kernel.text));
  const std::string path = fmt::format("{}/{}-{:08x}.ptx", ptx_folder_, kernel.entry, hash);
  if (const std::error_code error = replace_file(path, kernel.text)) warn_of(failure_to_write("PTX", path, error));
}

void OutputFiles::write(const Report& report) const {
  if (report_file_.empty()) return;
  const std::string text = to_json(report);
  std::ofstream file(report_file_);
  if (!(file << text << std::flush)) warn_of(failure_to_write("the GPU report", report_file_, last_error()));
}

}  // namespace craton::offload
