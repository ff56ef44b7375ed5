#pragma once

namespace craton::offload {

// Serves edu.rit.gpu.Natives. Call it before the VM starts. It loads no driver.
void register_manual_natives();

}  // namespace craton::offload
