find_package(PkgConfig REQUIRED)
# Only their headers: the leaves open these libraries when a program needs them.
pkg_check_modules(LEAF_LIBRARIES REQUIRED gmp libisal nettle)
find_package(Threads REQUIRED)
# Only its switch of stacks, which is a few instructions, and so is built in.
find_library(CRATONVM_BOOST_CONTEXT libboost_context.a REQUIRED)

# Nothing in the library calls the JVM_* functions, so it must be linked as a whole archive.
craton_add_part(vm craton-classfile craton-maths craton-support Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(craton-vm PRIVATE ${CRATONVM_BOOST_CONTEXT})
# Java, through Unsafe, reads the same heap memory as several types.
target_compile_options(craton-vm PUBLIC -fno-strict-aliasing)
target_include_directories(craton-vm SYSTEM PUBLIC ${CRATONVM_JNI_INCLUDE_DIRS})
target_include_directories(craton-vm SYSTEM PRIVATE ${LEAF_LIBRARIES_INCLUDE_DIRS})
# JVMTI's names, for messages: each line of its header that matches PATTERN, as an initialiser in the macro NAME.
list(GET CRATONVM_JNI_INCLUDE_DIRS 0 jdk_headers)
function(craton_list_jvmti name pattern initialiser)
  file(READ ${jdk_headers}/jvmti.h header)
  string(REGEX MATCHALL "${pattern}" entries "${header}")
  list(TRANSFORM entries REPLACE "${pattern}" "${initialiser}")
  list(TRANSFORM entries REPLACE " " "")
  list(JOIN entries , entries)
  set_property(SOURCE agents/names.cpp APPEND PROPERTY COMPILE_DEFINITIONS "${name}=${entries}")
endfunction()
craton_list_jvmti(CRATON_JVMTI_FUNCTIONS "\n  /\\* +[0-9]+ : +([^*]*) \\*/" "\"\\1\"")
craton_list_jvmti(CRATON_JVMTI_CAPABILITIES "unsigned int (can_[a-z_]+) : 1" "\"\\1\"")
craton_list_jvmti(CRATON_JVMTI_CONSTANTS " (JVMTI_E(RROR|VENT)_[A-Z_]+) = ([0-9]+)" "{\\3,\"\\1\"}")
# Each handler must keep its own jump to the next, and clearing a few locals must not become a call of memset.
set_source_files_properties(interpreter/interpreter.cpp PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-tree-loop-distribute-patterns>")
