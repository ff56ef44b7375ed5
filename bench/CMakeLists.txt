find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

foreach(suite workloads benchmarks unseen costs startup class-path churn launches steady)
  craton_add_java(${suite} ${suite})
endforeach()

set(numeric_jars jama commons-math3 ejml-core ejml-ddense ij libsvm3)
list(TRANSFORM numeric_jars REPLACE .+ /usr/share/java/\\0.jar)
craton_add_java(numeric-libraries numeric-libraries CLASS_PATH ${numeric_jars} OPTIONS -Xlint:-path)

add_executable(cuda-twin twins/gpu.cpp twins/main.cpp)
target_link_libraries(cuda-twin PRIVATE craton-cuda-bridge craton-harness)

add_library(craton-comparison STATIC comparison.cpp)
target_link_libraries(craton-comparison PUBLIC craton-harness PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(craton-comparison cratonvm-cli cuda-sim cuda-twin java-workloads)

add_executable(cratonvm-bench chart.cpp cost_table.cpp device_tables.cpp figures.cpp jdk_table.cpp main.cpp speed.cpp tables.cpp)
target_link_libraries(cratonvm-bench PRIVATE craton-comparison craton-cuda-bridge CLI11::CLI11)
add_dependencies(cratonvm-bench java-benchmarks java-unseen java-costs java-numeric-libraries
                 java-startup java-launches java-class-path)

# These programs spend their time waiting for others, and optimising them would double the time they take to build.
target_compile_options(craton-comparison PRIVATE -O0)
target_compile_options(cratonvm-bench PRIVATE -O0)

craton_add_java(calls calls)
add_library(idle-driver MODULE calls/idle_driver.cpp)
target_link_libraries(idle-driver PRIVATE cuda-sim ${CMAKE_DL_LIBS})
target_link_options(idle-driver PRIVATE LINKER:--no-as-needed)
