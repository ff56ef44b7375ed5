find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

foreach(suite workloads benchmarks unseen costs startup class-path churn heaps launches library steady vendor)
  craton_add_java(${suite} ${suite})
endforeach()

set(numeric_jars jama commons-math3 ejml-core ejml-ddense ejml-dsparse ij libsvm3)
list(TRANSFORM numeric_jars REPLACE .+ /usr/share/java/\\0.jar)
foreach(suite numeric-libraries unseen-numerics)
  craton_add_java(${suite} ${suite} CLASS_PATH ${numeric_jars} OPTIONS -Xlint:-path)
endforeach()

set(application_jars clojure-1.11 commons-compress h2 jackson-annotations jackson-core jackson-databind js xz)
list(TRANSFORM application_jars REPLACE .+ /usr/share/java/\\0.jar)
craton_add_java(applications applications CLASS_PATH ${application_jars} OPTIONS -Xlint:-path)

add_executable(cuda-twin twins/gpu.cpp twins/main.cpp)
target_link_libraries(cuda-twin PRIVATE craton-cuda-bridge craton-harness)

# Never built: cratonvm-bench compiles these with Clang. The target gives clang-tidy their include path.
add_library(cpu-twins OBJECT EXCLUDE_FROM_ALL cpu-twins/grids.cpp cpu-twins/main.cpp cpu-twins/matrices.cpp)
target_include_directories(cpu-twins PRIVATE ${PROJECT_SOURCE_DIR})

add_library(craton-comparison STATIC comparison.cpp vendor_peers.cpp)
target_link_libraries(craton-comparison PUBLIC craton-harness PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(craton-comparison cratonvm-cli cuda-sim cuda-twin java-workloads)

add_executable(cratonvm-bench ceiling_table.cpp chart.cpp cost_table.cpp device_tables.cpp figures.cpp heap_table.cpp
               jdk_table.cpp library_table.cpp main.cpp speed.cpp tables.cpp)
target_link_libraries(cratonvm-bench PRIVATE craton-comparison craton-cuda-bridge CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(cratonvm-bench java-applications java-benchmarks java-unseen java-costs java-numeric-libraries
                 java-numerics java-unseen-numerics java-startup java-launches java-class-path java-heaps java-library
                 java-vendor java-decoder)

if(CRATONVM_JDK_21)
  craton_add_java(threads threads JDK 21)
  add_dependencies(cratonvm-bench java-threads)
endif()

# These programs spend their time waiting for others, and optimising them would double the time they take to build.
target_compile_options(craton-comparison PRIVATE -O0)
target_compile_options(cratonvm-bench PRIVATE -O0)

craton_add_java(calls calls)
add_library(idle-driver MODULE calls/idle_driver.cpp)
target_link_libraries(idle-driver PRIVATE cuda-sim ${CMAKE_DL_LIBS})
target_link_options(idle-driver PRIVATE LINKER:--no-as-needed)

craton_add_java(embedding embedding)
add_executable(embedding-bench embedding/main.cpp)
target_include_directories(embedding-bench SYSTEM PRIVATE ${CRATONVM_JNI_INCLUDE_DIRS})
target_link_libraries(embedding-bench PRIVATE cratonvm craton-harness)
add_dependencies(embedding-bench java-embedding)
