find_package(nlohmann_json REQUIRED)
craton_add_part(offload-cache craton-ptx-emitter craton-cpu-jit craton-analyzer craton-vm craton-cuda-bridge craton-support)
target_link_libraries(craton-offload-cache PRIVATE nlohmann_json::nlohmann_json)
