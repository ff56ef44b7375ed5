#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analyzer/hints/directives.hpp"
#include "offload-cache/policy/rates.hpp"

namespace craton::offload {

// As Options::device: the process uses none until its program is told which.
inline constexpr int kUnassignedDevice = -1;

struct Options {
  bool gpu = false;  // Without it methods are still judged, but no driver is loaded.
  bool print_decisions = false;
  bool verify = false;  // Kernels make a dry run; the CPU then makes their iterations, and the results are compared.
  analyzer::Directives directives;
  std::optional<uint64_t> min_work;  // Iterations; replaces the cost model.
  std::optional<Rates> rates;        // For the cost model, which then neither measures nor learns.
  bool immediate_streams = false;    // As a `min_work` of 0 for parallel streams alone.
  int device = 0;
  size_t smallest_resident_array = size_t{1} << 20;  // In bytes; 0 for none.
  bool use_cores = true;                             // Whether nests that no device takes are compiled for the CPU.
  int cpu_threads = 0;                               // 0 for one on each core.
  int use_avx = 3;                                   // The highest jit::VectorSet.
  std::string ptx_folder;                            // Empty for none.
  std::string report_file;                           // Likewise.
  std::string trace_file;                            // Likewise.
  bool shows_statistics = false;

  // Whether no choice may depend on a clock, or on how far a background thread has got.
  bool is_repeatable() const { return min_work || rates; }

  // Whether anything would come of judging the methods that are not submitted to an executor.
  bool judges_methods() const {
    return gpu || print_decisions || shows_statistics || !report_file.empty() || !trace_file.empty();
  }
};

}  // namespace craton::offload
