#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "offload-cache/gpu/resident/residency.hpp"

namespace craton::offload {

// A device, and the arrays that are resident on it.
class Gpu final : public DeviceContext {
 public:
  explicit Gpu(const Options& options) : DeviceContext(options), residency_(*this, options.smallest_resident_array) {}

  Residency& residency() { return residency_; }

 private:
  Residency residency_;
};

// Before the VM starts. It loads no driver.
void configure_devices(const Options& options);

// The one Gpu of that ordinal, made at the first need, for transparent offload and the explicit APIs alike. It may
// wait.
Gpu& device_at(int ordinal);
// By ordinal.
std::vector<Gpu*> made_devices();

// Whether the process has --gpu-device=assigned, so that other devices are other processes'.
bool takes_assignment();
// The ordinal of --gpu-device. If the process takes an assignment, it is kUnassignedDevice until then.
int chosen_device();
// Chooses and opens the device at `address`, as cuda::Driver::find reads it. It waits.
Result<void> assign_device(std::string_view address);

// What --gpu-stats prints, likewise shared.
Statistics& statistics();

// Closes those that have been made, within seconds. No thread reaches the driver afterwards, not even one that was
// starting it.
void close_devices();

// The text of --gpu-info, or why there is no device to describe.
Result<std::string> describe_devices();

}  // namespace craton::offload
