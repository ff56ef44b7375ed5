# The JDK, and Java sources compiled at build time.

set(CRATONVM_JDK_FEATURES 17 21 25)
set(CRATONVM_CLASSES_DIR ${PROJECT_BINARY_DIR}/classes)

# CRATONVM_JDK_N is the home of a JDK N, if there is one. has_jdk in scripts/common.sh looks in the same places.
find_program(javac_on_path javac NO_CACHE)
file(REAL_PATH ${javac_on_path} javac_on_path)
file(GLOB installed_jdks /usr/lib/jvm/* ${PROJECT_SOURCE_DIR}/.tools/jdk*/lib/jvm)
foreach(home IN ITEMS "$ENV{JAVA_HOME}" ${javac_on_path}/../.. ${installed_jdks})
  cmake_path(NORMAL_PATH home)
  if(EXISTS ${home}/release AND EXISTS ${home}/bin/javac)
    file(STRINGS ${home}/release version REGEX "^JAVA_VERSION=")
    string(REGEX MATCH "[0-9]+" feature "${version}")
    file(REAL_PATH ${home} home)
    if(feature IN_LIST CRATONVM_JDK_FEATURES)
      set(CRATONVM_JDK_${feature} ${home} CACHE PATH "The home of a JDK ${feature}")
    endif()
  endif()
endforeach()

foreach(feature IN LISTS CRATONVM_JDK_FEATURES)
  if(CRATONVM_JDK_${feature})
    set(CRATONVM_JAVA_HOME ${CRATONVM_JDK_${feature}} CACHE PATH "The JDK to build with; by default the oldest")
  endif()
endforeach()
if(NOT CRATONVM_JAVA_HOME)
  message(FATAL_ERROR "No JDK 17, 21 or 25 found. Install one, or set JAVA_HOME.")
endif()
set(CRATONVM_JNI_INCLUDE_DIRS ${CRATONVM_JAVA_HOME}/include ${CRATONVM_JAVA_HOME}/include/linux)

# A tool that runs for a second or two never earns back the optimising compiler or a parallel collector.
set(CRATONVM_JDK_TOOL_FLAGS -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC -J-XX:-UsePerfData)

# craton_add_java(NAME FOLDER [WITHOUT_API] [JDK feature] [SOURCES file...] [CLASS_PATH jar...] [OPTIONS option...])
# The target java-NAME compiles SOURCES and all under FOLDER into classes/NAME, against craton.gpu unless WITHOUT_API.
# The classes run on JDK 17, unless JDK names a later one to compile with.
function(craton_add_java name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg WITHOUT_API JDK "SOURCES;CLASS_PATH;OPTIONS")
  set(home ${CRATONVM_JAVA_HOME})
  if(arg_JDK)
    set(home ${CRATONVM_JDK_${arg_JDK}})
  elseif(arg_OPTIONS MATCHES --patch-module)
    # --release would hide the internals of the module.
    list(APPEND arg_OPTIONS --source 17 --target 17 -Xlint:-options)
  elseif(NOT home STREQUAL CRATONVM_JDK_17)
    list(APPEND arg_OPTIONS --release 17)
  endif()
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.java)
  list(APPEND sources ${arg_SOURCES})
  set(classes ${CRATONVM_CLASSES_DIR}/${name})
  if(NOT arg_WITHOUT_API)
    list(APPEND arg_CLASS_PATH ${CRATONVM_JAR})
  endif()
  string(JOIN : class_path ${classes} ${arg_CLASS_PATH})
  add_custom_command(
    OUTPUT ${classes}.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${classes}
    COMMAND ${home}/bin/javac ${CRATONVM_JDK_TOOL_FLAGS} -Xlint:all -Werror -encoding UTF-8 -proc:none ${arg_OPTIONS}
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
