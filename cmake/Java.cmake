# The JDK, and Java sources compiled at build time.

set(CRATONVM_JDK_VERSION 17)
set(CRATONVM_CLASSES_DIR ${PROJECT_BINARY_DIR}/classes)

function(craton_is_supported_javac result javac)
  file(REAL_PATH ${javac} javac)
  cmake_path(GET javac PARENT_PATH bin)
  set(version "")
  if(EXISTS ${bin}/../release)
    file(STRINGS ${bin}/../release version REGEX "^JAVA_VERSION=\"${CRATONVM_JDK_VERSION}[.\"]")
  endif()
  if(NOT version)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

file(GLOB installed_jdks /usr/lib/jvm/*/bin)
find_program(CRATONVM_JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin PATHS ${installed_jdks}
             VALIDATOR craton_is_supported_javac DOC "The compiler of the JDK to build and test with")
if(NOT CRATONVM_JAVAC)
  message(FATAL_ERROR "No JDK ${CRATONVM_JDK_VERSION} found. Install openjdk-17-jdk-headless, or set JAVA_HOME.")
endif()
file(REAL_PATH ${CRATONVM_JAVAC} CRATONVM_JAVA_HOME)
cmake_path(GET CRATONVM_JAVA_HOME PARENT_PATH CRATONVM_JAVA_HOME)
cmake_path(GET CRATONVM_JAVA_HOME PARENT_PATH CRATONVM_JAVA_HOME)
set(CRATONVM_JNI_INCLUDE_DIRS ${CRATONVM_JAVA_HOME}/include ${CRATONVM_JAVA_HOME}/include/linux)

# A tool that runs for a second or two never earns back the optimising compiler or a parallel collector.
set(CRATONVM_JDK_TOOL_FLAGS -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-XX:-UsePerfData)

# craton_add_java(NAME FOLDER [WITHOUT_API] [CLASS_PATH jar...] [OPTIONS option...])
# The target java-NAME compiles every source under FOLDER into classes/NAME, against craton.gpu unless WITHOUT_API.
function(craton_add_java name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg WITHOUT_API "" "CLASS_PATH;OPTIONS")
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.java)
  set(classes ${CRATONVM_CLASSES_DIR}/${name})
  if(NOT arg_WITHOUT_API)
    list(APPEND arg_CLASS_PATH ${CRATONVM_JAR})
  endif()
  string(JOIN : class_path ${classes} ${arg_CLASS_PATH})
  add_custom_command(
    OUTPUT ${classes}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${classes}
    COMMAND ${CRATONVM_JAVAC} ${CRATONVM_JDK_TOOL_FLAGS} -Xlint:all -Werror -encoding UTF-8 -proc:none ${arg_OPTIONS}
            -cp ${class_path} -d ${classes} ${sources}
    COMMAND ${CMAKE_COMMAND} -E touch ${classes}.stamp
    DEPENDS ${sources} ${arg_CLASS_PATH}
    COMMENT "Compiling Java classes/${name}"
    VERBATIM)
  add_custom_target(java-${name} ALL DEPENDS ${classes}.stamp)
  if(NOT arg_WITHOUT_API)
    add_dependencies(java-${name} craton-jar)
  endif()
endfunction()
