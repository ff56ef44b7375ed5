find_package(nlohmann_json REQUIRED)
craton_add_java(random-loops java WITHOUT_API)
craton_add_tests(random-loops craton-harness nlohmann_json::nlohmann_json)

# With no run path, so that the test decides which libcuda.so.1 it gets.
add_library(small-device MODULE driver/small_device.cpp)
target_link_libraries(small-device PRIVATE cuda-sim ${CMAKE_DL_LIBS})
target_link_options(small-device PRIVATE LINKER:--no-as-needed)
set_target_properties(small-device PROPERTIES SKIP_BUILD_RPATH ON)

add_dependencies(random-loops-tests small-device java-random-loops)
