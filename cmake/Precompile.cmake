# Unoptimised, most of the compiler's time goes into the standard headers. The product's parts share them precompiled.

# The simulator rounds differently, and Clang will not mix that with the others' headers.
foreach(target craton-support cuda-sim-objects)
  target_precompile_headers(${target} PRIVATE ${CMAKE_CURRENT_LIST_DIR}/precompiled.hpp)
endforeach()
foreach(target craton-cuda-bridge craton-classfile craton-ir craton-loops craton-analyzer craton-vm craton-ptx-emitter
               craton-cpu-jit craton-offload-cache cratonvm)
  target_precompile_headers(${target} REUSE_FROM craton-support)
endforeach()
