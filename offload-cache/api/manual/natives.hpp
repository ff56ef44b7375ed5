#pragma once

namespace craton::offload {

// Serves edu.rit.gpu.Natives, which offers the device of --gpu-device first. Call it before the VM starts. It loads
// no driver.
void register_manual_natives(int first_device);

}  // namespace craton::offload
