# What all parts have in common: language, warnings, and a build tree laid out like an installation.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# A project that includes this one may name no build type, and an unoptimised VM is of no use to it.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  string(PREPEND CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS_RELEASE} ")
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

set(CRATONVM_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(CRATONVM_LIB_DIR ${PROJECT_BINARY_DIR}/lib)
set(CRATONVM_JAR ${PROJECT_BINARY_DIR}/share/java/craton-gpu-annotations.jar)
set(CRATONVM_SPARK_JAR ${PROJECT_BINARY_DIR}/share/java/craton-spark.jar)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let checkouts share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} ${CCACHE})
endif()

# Java never fuses a multiplication with an addition, so the compiler must not either.
add_compile_options(-Wall -Wextra $<$<BOOL:${CRATONVM_WERROR}>:-Werror> -ffp-contract=off)
# Clang warns of a deprecated function inside libstdc++ 12's own stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
if(CRATONVM_SANITIZE)
  add_compile_options(-fsanitize=${CRATONVM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${CRATONVM_SANITIZE})
else()
  # A sanitizer's runtime is in the executable, so its symbols are undefined in a shared library.
  set(CRATONVM_NO_UNDEFINED LINKER:-z,defs)
endif()
if(CRATONVM_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # The collector finds references on the real stack, so locals must not move to ASan's fake one.
  add_compile_options(-fsanitize-address-use-after-return=never)
  # A C library's functions are called through our own prototypes, which match in the ABI but not in the types' names.
  add_compile_options(-fno-sanitize=function)
endif()

# craton_add_part(NAME DEPENDS...): every source under the current folder, as the static library craton-NAME.
function(craton_add_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(craton-${name} STATIC ${sources})
  target_include_directories(craton-${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(craton-${name} PUBLIC ${ARGN})
endfunction()
