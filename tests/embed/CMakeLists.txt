craton_add_java(embed java)

# It knows no VM but by dlopen, so that it runs on HotSpot too.
add_executable(jni-host hosts/jni_host.cpp)
target_include_directories(jni-host SYSTEM PRIVATE ${CRATONVM_JNI_INCLUDE_DIRS})
target_link_libraries(jni-host PRIVATE ${CMAKE_DL_LIBS})

craton_add_tests(embed cratonvm craton-harness)
set_property(SOURCE library_test.cpp PROPERTY COMPILE_DEFINITIONS
  CMAKE_PROGRAM="${CMAKE_COMMAND}" CXX_PROGRAM="${CMAKE_CXX_COMPILER}" SANITIZERS="${CRATONVM_SANITIZE}")
add_dependencies(embed-tests java-embed jni-host cratonvm-product)

# The tests build the example against an installation. This only tells editors and clang-tidy how to read it.
add_library(embed-example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/embed/mixer.cpp)
target_link_libraries(embed-example PRIVATE cratonvm)
target_compile_definitions(embed-example PRIVATE MIXER_JAR="mixer.jar")
