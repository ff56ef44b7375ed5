# scripts/gpu-bundle packs build/, and no other build folder.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build")
  add_test(NAME GpuBundle.RunsRelocatedOnTheSimulator
           COMMAND ${CMAKE_COMMAND} -E env CUDA_HOME=${CRATONVM_CUDA_HOME} ${CMAKE_CURRENT_SOURCE_DIR}/rehearse)
  set_tests_properties(GpuBundle.RunsRelocatedOnTheSimulator PROPERTIES LABELS bundle SKIP_RETURN_CODE 77 COST 100)
endif()
