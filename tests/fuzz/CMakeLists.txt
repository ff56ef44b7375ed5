add_executable(fuzz-seeds seeds.cpp)
target_link_libraries(fuzz-seeds PRIVATE craton-assembler craton-harness)

# Every build compiles the targets, so that they keep up with the code. Only the fuzz preset can link them.
add_library(fuzz-targets OBJECT targets.cpp)
target_link_libraries(fuzz-targets PUBLIC craton-classfile)

if(CMAKE_BUILD_TYPE STREQUAL Fuzz)
  file(GLOB verifier CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/vm/verifier/*.cpp)
  add_executable(fuzzer ${verifier} ${PROJECT_SOURCE_DIR}/vm-cli/argument_file.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz-targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
