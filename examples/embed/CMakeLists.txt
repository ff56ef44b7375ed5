# A project of its own, which builds against an installed cratonvm:
#
#   cmake -S examples/embed -B /tmp/mixer -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/mixer && /tmp/mixer/mixer
cmake_minimum_required(VERSION 3.25)
project(mixer LANGUAGES CXX)

find_package(cratonvm 0.1 REQUIRED)
find_package(Java 17 REQUIRED COMPONENTS Development)
include(UseJava)

set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
add_jar(mixer-java Mixer.java INCLUDE_JARS ${cratonvm_JAR})
get_target_property(jar mixer-java JAR_FILE)

add_executable(mixer mixer.cpp)
target_link_libraries(mixer PRIVATE cratonvm::cratonvm)
target_compile_definitions(mixer PRIVATE MIXER_JAR="${jar}")
