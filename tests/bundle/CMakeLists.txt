# scripts/gpu-bundle packs build/, and no other build folder. At this test's fast compression only JDK 17 fits its limit.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build" AND CRATONVM_JAVA_HOME STREQUAL CRATONVM_JDK_17)
  add_test(NAME GpuBundle.RunsRelocatedOnTheSimulator
           COMMAND ${CMAKE_COMMAND} -E env CUDA_HOME=${CRATONVM_CUDA_HOME} ${CMAKE_CURRENT_SOURCE_DIR}/simulate)
  set_tests_properties(GpuBundle.RunsRelocatedOnTheSimulator PROPERTIES LABELS bundle-sweep SKIP_RETURN_CODE 77 COST 100)
endif()
