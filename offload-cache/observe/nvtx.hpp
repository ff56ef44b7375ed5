#pragma once

// NVIDIA's tools name a library of theirs in NVTX_INJECTION64_PATH, and it fills in a table of functions that the
// program offers. That is all of NVTX, so neither building nor running needs the toolkit.
namespace craton::offload::nvtx {

// Whether a tool is there. The other two do nothing until this has said so.
bool attach();

void push_range(const char* name);
void pop_range();

}  // namespace craton::offload::nvtx
