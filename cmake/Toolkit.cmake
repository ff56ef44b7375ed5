# The CUDA toolkit, which only tests and benchmarks use. Each result is false where that piece is missing.

set(toolkit_roots $ENV{CUDA_HOME} /usr/local/cuda ${PROJECT_SOURCE_DIR}/.tools/cuda)
find_program(CRATONVM_PTXAS ptxas PATHS ${toolkit_roots} PATH_SUFFIXES bin)

# The other pieces come from beside ptxas, so that all are of one version.
set(CRATONVM_CUDA_HOME "")
if(CRATONVM_PTXAS)
  file(REAL_PATH ${CRATONVM_PTXAS} CRATONVM_CUDA_HOME)
  cmake_path(GET CRATONVM_CUDA_HOME PARENT_PATH CRATONVM_CUDA_HOME)
  cmake_path(GET CRATONVM_CUDA_HOME PARENT_PATH CRATONVM_CUDA_HOME)
  find_program(CRATONVM_NVCC nvcc PATHS ${CRATONVM_CUDA_HOME}/bin NO_DEFAULT_PATH)
  find_path(CRATONVM_CUDA_INCLUDE_DIR cuda.h PATHS ${CRATONVM_CUDA_HOME}
            PATH_SUFFIXES include targets/x86_64-linux/include NO_DEFAULT_PATH)
  message(STATUS "CUDA toolkit for tests: ${CRATONVM_CUDA_HOME}")
else()
  message(STATUS "CUDA toolkit for tests: none; the tests that need one will be skipped")
endif()
