find_package(nlohmann_json REQUIRED)
craton_add_part(harness fmt::fmt)
target_link_libraries(craton-harness PRIVATE nlohmann_json::nlohmann_json)
set_property(SOURCE paths.cpp PROPERTY COMPILE_DEFINITIONS
  CRATONVM_TEST_BUILD_DIR="${PROJECT_BINARY_DIR}"
  CRATONVM_TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  CRATONVM_TEST_JAVA_HOME="${CRATONVM_JAVA_HOME}"
  CRATONVM_TEST_JDKS="${CRATONVM_JDK_17}:${CRATONVM_JDK_21}:${CRATONVM_JDK_25}"
  CRATONVM_TEST_CUDA_HOME="${CRATONVM_CUDA_HOME}")
target_compile_options(craton-harness PRIVATE -O0)
