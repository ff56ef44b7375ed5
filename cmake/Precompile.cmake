# Unoptimised, most of the compiler's time goes into the standard headers. The product's parts share them precompiled.

# Clang names vformat_to differently from the GCC that built libfmt, so it needs the definition in fmt/format.h.
set(headers algorithm array atomic bit charconv chrono cmath condition_variable deque functional map memory mutex
            optional span string unordered_map unordered_set variant vector fmt/format.h)
list(TRANSFORM headers REPLACE ".+" "<\\0>")

# The simulator rounds differently, and Clang will not mix that with the others' headers.
foreach(target craton-support cuda-sim-objects)
  target_precompile_headers(${target} PRIVATE ${headers})
endforeach()
foreach(target craton-cuda-bridge craton-classfile craton-ir craton-analyzer craton-vm craton-ptx-emitter
               craton-cpu-jit craton-offload-cache cratonvm)
  target_precompile_headers(${target} REUSE_FROM craton-support)
endforeach()
