craton_add_java(manual java OPTIONS -XDstringConcat=inline)
craton_add_tests(manual craton-harness)
add_dependencies(manual-tests java-manual java-heat cratonvm-cli cuda-sim cuda-sim-12)

# The modules lie among the classes, which the GPU bundle packs. A cubin suits one kind of GPU, so a test makes it.
if(CRATONVM_NVCC)
  set(modules ${CRATONVM_CLASSES_DIR}/manual-modules)
  add_custom_command(OUTPUT ${modules}/kernels.ptx ${modules}/kernels.jar ${modules}/kernels.fatbin ${modules}/heat.ptx
    COMMAND ${CMAKE_COMMAND} -E make_directory ${modules}
    COMMAND ${CRATONVM_NVCC} -ptx -arch=sm_75 ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o ${modules}/kernels.ptx
    COMMAND ${CMAKE_COMMAND} -E chdir ${modules} ${CMAKE_COMMAND} -E tar cf kernels.jar --format=zip kernels.ptx
    COMMAND ${CRATONVM_NVCC} -fatbin -no-compress -arch=compute_75 ${modules}/kernels.ptx -o ${modules}/kernels.fatbin
    COMMAND ${CRATONVM_NVCC} -ptx -arch=sm_75 ${PROJECT_SOURCE_DIR}/examples/heat/heat.cu -o ${modules}/heat.ptx
    DEPENDS kernels.cu ${PROJECT_SOURCE_DIR}/examples/heat/heat.cu)
  add_custom_target(manual-modules DEPENDS ${modules}/kernels.ptx)
  add_dependencies(java-manual manual-modules)
endif()
