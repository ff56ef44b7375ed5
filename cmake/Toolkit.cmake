# The CUDA toolkit, which only tests and benchmarks use. Each result is false where that piece is missing.

set(toolkit_roots $ENV{CUDA_HOME} /usr/local/cuda ${PROJECT_SOURCE_DIR}/.tools/cuda)
find_program(CRATONVM_NVCC nvcc PATHS ${toolkit_roots} PATH_SUFFIXES bin)

# The other pieces come from nvcc's own toolkit, so that all are of one version. It is asked where that is, because
# the program on the PATH may be a wrapper script.
set(CRATONVM_CUDA_HOME "")
if(CRATONVM_NVCC)
  execute_process(COMMAND ${CRATONVM_NVCC} --dryrun -E -x cu /dev/null ERROR_VARIABLE nvcc_settings OUTPUT_QUIET)
  if(nvcc_settings MATCHES "_HERE_=([^\n]+)")
    file(REAL_PATH ${CMAKE_MATCH_1} CRATONVM_CUDA_HOME)
    cmake_path(GET CRATONVM_CUDA_HOME PARENT_PATH CRATONVM_CUDA_HOME)
  endif()
endif()
if(CRATONVM_CUDA_HOME)
  find_path(CRATONVM_CUDA_INCLUDE_DIR cuda.h PATHS ${CRATONVM_CUDA_HOME}
            PATH_SUFFIXES include targets/x86_64-linux/include NO_DEFAULT_PATH)
  message(STATUS "CUDA toolkit for tests: ${CRATONVM_CUDA_HOME}")
else()
  set(CRATONVM_NVCC "")
  message(STATUS "CUDA toolkit for tests: none; the tests that need one will be skipped")
endif()
