#pragma once

#include <memory>

#include "offload-cache/config/options.hpp"
#include "offload-cache/observe/report.hpp"
#include "support/result.hpp"
#include "vm/runtime/offload_hook.hpp"

namespace craton::offload {

// Judges each method at its first call, and runs the admitted nests on the device or on CPU cores. Its shut_down writes
// the report. Daemon threads may be inside it until the process ends, so once a VM has been given it, never destroy it.
class OffloadCache : public vm::OffloadHook {
 public:
  // What has been decided and done so far. Safe from any thread, attached or not.
  virtual Report report() const = 0;
};

// Fails if the report or the PTX folder cannot be written. Having no driver or no device is not a failure.
Result<std::unique_ptr<OffloadCache>> create_offload_cache(const Options& options);

}  // namespace craton::offload
