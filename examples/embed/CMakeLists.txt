# A project of its own, which builds against an installed cratonvm:
#
#   cmake -S examples/embed -B /tmp/mixer -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/mixer && /tmp/mixer/mixer
#
# With -DCRATONVM_GIT=URL in place of the prefix, it fetches cratonvm and builds that too.
cmake_minimum_required(VERSION 3.25)
project(mixer LANGUAGES CXX)

if(CRATONVM_GIT)
  include(FetchContent)
  FetchContent_Declare(cratonvm GIT_REPOSITORY ${CRATONVM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(cratonvm)
else()
  find_package(cratonvm 0.1 REQUIRED)
endif()
find_package(Java 17 REQUIRED COMPONENTS Development)
include(UseJava)

set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
add_jar(mixer-java Mixer.java INCLUDE_JARS ${cratonvm_JAR})
add_dependencies(mixer-java cratonvm::cratonvm)
get_target_property(jar mixer-java JAR_FILE)

add_executable(mixer mixer.cpp)
target_link_libraries(mixer PRIVATE cratonvm::cratonvm)
target_compile_definitions(mixer PRIVATE MIXER_JAR="${jar}")
add_dependencies(mixer mixer-java)
