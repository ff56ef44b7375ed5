#pragma once

#include <vector>

#include "offload-cache/config/options.hpp"

namespace craton::offload {

class Gpu;
class Statistics;

// Before the VM starts. It loads no driver.
void configure_devices(const Options& options);

// The one Gpu of that ordinal, made at the first need, for transparent offload and the explicit APIs alike. It may
// wait.
Gpu& device_at(int ordinal);
// By ordinal.
std::vector<Gpu*> made_devices();

// What --gpu-stats prints, likewise shared.
Statistics& statistics();

// Closes those that have been made. No thread reaches the driver afterwards, not even one that was starting it.
void close_devices();

}  // namespace craton::offload
