craton_add_java(jni java WITHOUT_API)

# A user's native library. HotSpot loads it too, and cannot load a sanitized one.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
add_library(jni-tour MODULE library/tour.cpp)
target_include_directories(jni-tour SYSTEM PRIVATE ${CRATONVM_JNI_INCLUDE_DIRS})
target_link_libraries(jni-tour PRIVATE fmt::fmt Threads::Threads)
target_compile_options(jni-tour PRIVATE -fno-sanitize=all)
target_link_options(jni-tour PRIVATE -fno-sanitize=all)
set_target_properties(jni-tour PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CRATONVM_CLASSES_DIR}/jni-library)

craton_add_tests(jni craton-harness)
add_dependencies(jni-tests java-jni jni-tour)
