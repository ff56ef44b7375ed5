find_package(nlohmann_json REQUIRED)
# Concatenation by invokedynamic would take longer to link than these programs take to run.
craton_add_java(offload java OPTIONS -XDstringConcat=inline)
file(GLOB_RECURSE spark_declarations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/packaging/spark/declarations/*.java)
craton_add_java(spark-executor spark SOURCES ${spark_declarations} CLASS_PATH ${CRATONVM_SPARK_JAR})
add_dependencies(java-spark-executor craton-spark-jar)
craton_add_tests(offload craton-offload-cache craton-harness nlohmann_json::nlohmann_json)

add_library(nvtx-tool MODULE profiler/nvtx_tool.cpp)
if(CRATONVM_CUDA_INCLUDE_DIR)
  target_include_directories(nvtx-tool SYSTEM PRIVATE ${CRATONVM_CUDA_INCLUDE_DIR})
endif()
add_library(refusing-system MODULE system/refusing_system.cpp)
target_link_libraries(refusing-system PRIVATE ${CMAKE_DL_LIBS})

add_dependencies(offload-tests refusing-system java-offload java-workloads java-numerics java-poisson java-decoder cratonvm-cli cuda-sim
                 nvtx-tool java-spark-executor craton-spark-jar)
