craton_add_java(heap-fixtures java)
craton_add_tests(heap craton-harness)
target_sources(heap-tests PRIVATE ${PROJECT_SOURCE_DIR}/vm/heap/sizing.cpp)
add_dependencies(heap-tests cratonvm-cli cuda-sim java-heap-fixtures java-heaps)
