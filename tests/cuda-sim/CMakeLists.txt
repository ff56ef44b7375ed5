find_package(nlohmann_json REQUIRED)
craton_add_tests(cuda-sim cuda-sim craton-harness nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_dependencies(cuda-sim-tests cuda-sim-12)

if(CRATONVM_CUDA_INCLUDE_DIR)
  target_include_directories(cuda-sim-tests SYSTEM PRIVATE ${CRATONVM_CUDA_INCLUDE_DIR})
endif()

# A debug build has quite different PTX: generic addresses, stack frames and calls where the other has none.
if(CRATONVM_NVCC)
  foreach(flag IN ITEMS -O3 -G)
    add_custom_command(OUTPUT kernels${flag}.ptx
      COMMAND ${CRATONVM_NVCC} -ptx ${flag} -std=c++20 -fmad=false -arch=sm_75 -I${PROJECT_SOURCE_DIR}
              ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels${flag}.ptx
      DEPENDS kernels.cu formulas.hpp)
    target_sources(cuda-sim-tests PRIVATE kernels${flag}.ptx)
  endforeach()
endif()
