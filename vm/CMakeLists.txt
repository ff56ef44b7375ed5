find_package(PkgConfig REQUIRED)
# Only their headers: the leaves open these libraries when a program needs them.
pkg_check_modules(LEAF_LIBRARIES REQUIRED gmp libisal nettle)
find_package(Threads REQUIRED)

# Nothing in the library calls the JVM_* functions, so it must be linked as a whole archive.
craton_add_part(vm craton-classfile craton-maths craton-support Threads::Threads ${CMAKE_DL_LIBS})
# Java, through Unsafe, reads the same heap memory as several types.
target_compile_options(craton-vm PUBLIC -fno-strict-aliasing)
target_include_directories(craton-vm SYSTEM PUBLIC ${CRATONVM_JNI_INCLUDE_DIRS})
target_include_directories(craton-vm SYSTEM PRIVATE ${LEAF_LIBRARIES_INCLUDE_DIRS})
# The names of JVMTI's functions, as C strings in the order of its table.
list(GET CRATONVM_JNI_INCLUDE_DIRS 0 jdk_headers)
file(STRINGS ${jdk_headers}/jvmti.h jvmti_functions REGEX "^  /\\* +[0-9]+ : ")
list(TRANSFORM jvmti_functions REPLACE "^.* : +(.*) \\*/$" "\"\\1\"")
list(TRANSFORM jvmti_functions REPLACE " " "")
list(JOIN jvmti_functions , jvmti_functions)
set_source_files_properties(agents/environment.cpp PROPERTIES COMPILE_DEFINITIONS
                            "CRATON_JVMTI_FUNCTIONS=${jvmti_functions}")
# Each handler must keep its own jump to the next, and clearing a few locals must not become a call of memset.
set_source_files_properties(interpreter/interpreter.cpp PROPERTIES COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:GNU>:-fno-gcse;-fno-crossjumping;-fno-tree-loop-distribute-patterns>")
