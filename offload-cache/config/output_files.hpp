#pragma once

#include <string>

#include "offload-cache/config/options.hpp"
#include "offload-cache/observe/report.hpp"
#include "ptx-emitter/launch/kernel.hpp"
#include "support/result.hpp"

namespace craton::offload {

// Where --gpu-dump-ptx, --gpu-report and --gpu-trace write, apart from other processes that have the same options.
// Without its option a write does nothing; one that fails is a warning.
class OutputFiles {
 public:
  // Creates them now, so that a mistake in a path shows before the program has run.
  static Result<OutputFiles> create(const Options& options);

  bool dumps_ptx() const { return !ptx_folder_.empty(); }
  const std::string& trace_file() const { return trace_file_; }
  void write(const ptx::Kernel& kernel) const;
  void write(const Report& report) const;

 private:
  // Absolute, since an embedding host may change its working folder.
  std::string ptx_folder_;
  std::string report_file_;
  std::string trace_file_;
};

}  // namespace craton::offload
