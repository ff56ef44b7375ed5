#pragma once

namespace craton::offload {

// Those of craton.gpu.Natives, which describes them. Call it before the VM starts.
void register_async_natives();

}  // namespace craton::offload
