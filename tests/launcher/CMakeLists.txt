craton_add_java(launcher java WITHOUT_API)
craton_add_java(launcher-module modular WITHOUT_API)

craton_add_tests(launcher craton-harness)
target_sources(launcher-tests PRIVATE ${PROJECT_SOURCE_DIR}/vm-cli/argument_file.cpp)
add_dependencies(launcher-tests java-launcher java-launcher-module cratonvm-cli cuda-sim)
