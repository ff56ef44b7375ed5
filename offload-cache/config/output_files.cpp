#include "offload-cache/config/output_files.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <system_error>

#include "offload-cache/observe/loggers.hpp"

namespace craton::offload {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

Result<void> write_file(std::string_view what, const std::string& path, std::string_view text,
                        std::ios::openmode mode = std::ios::trunc) {
  std::ofstream file(path, mode);
  if (file << text << std::flush) return {};
  return Error{fmt::format("cannot write {} to {}: {}", what, path, last_error().message())};
}

void warn_of(const Result<void>& written) {
  if (!written) kDecisions.log(LogLevel::Warn, "gpu offload: {}", written.error().message);
}

}  // namespace

Result<OutputFiles> OutputFiles::create(const Options& options) {
  OutputFiles files;
  std::error_code error;
  if (!options.ptx_folder.empty()) {
    files.ptx_folder_ = std::filesystem::absolute(options.ptx_folder, error);
    if (!error) std::filesystem::create_directories(files.ptx_folder_, error);
    if (!error && access(files.ptx_folder_.c_str(), W_OK | X_OK) != 0) error = last_error();
    if (error) return Error{fmt::format("cannot write PTX into {}: {}", options.ptx_folder, error.message())};
  }
  if (!options.report_file.empty()) {
    // Appending nothing keeps an earlier report until there is a new one.
    CRATON_TRY(write_file("the GPU report", options.report_file, "", std::ios::app));
    files.report_file_ = std::filesystem::absolute(options.report_file, error);
  }
  return files;
}

// The hash tells apart the kernels of one method, and methods whose names look alike once escaped.
void OutputFiles::write(const ptx::Kernel& kernel) const {
  if (!dumps_ptx()) return;
  const auto hash = static_cast<uint32_t>(std::hash<std::string>()(kernel.text));
  warn_of(write_file("PTX", fmt::format("{}/{}-{:08x}.ptx", ptx_folder_, kernel.entry, hash), kernel.text));
}

void OutputFiles::write(const Report& report) const {
  if (!report_file_.empty()) warn_of(write_file("the GPU report", report_file_, to_json(report)));
}

}  // namespace craton::offload
