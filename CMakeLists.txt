cmake_minimum_required(VERSION 3.25)
project(cratonvm VERSION 0.1.0 DESCRIPTION "An embeddable JVM with GPU offload built in" LANGUAGES CXX)

option(CRATONVM_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(CRATONVM_SANITIZE "" CACHE STRING "Sanitizers to build with, as in address,undefined")
option(CRATONVM_PRECOMPILE "Precompile the standard headers; needs Clang" OFF)

include(cmake/Parts.cmake)
include(cmake/Java.cmake)
include(cmake/Toolkit.cmake)

# From the bottom up: a part includes only those before it.
add_subdirectory(annotations-java)
add_subdirectory(cuda-sim)
add_subdirectory(support)
add_subdirectory(cuda-bridge)
add_subdirectory(classfile)
add_subdirectory(ir)
add_subdirectory(analyzer)
add_subdirectory(vm)
add_subdirectory(ptx-emitter)
add_subdirectory(cpu-jit)
add_subdirectory(offload-cache)
if(CRATONVM_PRECOMPILE)
  include(cmake/Precompile.cmake)
endif()

