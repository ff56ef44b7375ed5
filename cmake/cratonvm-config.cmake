# Where /lib is a link to /usr/lib, this file may be found by either name, and only the real one leads to the rest.
get_filename_component(cratonvm_REAL_DIR "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(cratonvm_JAR "${cratonvm_REAL_DIR}/../../../share/java/craton-gpu-annotations.jar" ABSOLUTE)
get_filename_component(cratonvm_SIMULATOR "${cratonvm_REAL_DIR}/../../cratonvm/sim/libcuda.so.1" ABSOLUTE)

include("${cratonvm_REAL_DIR}/cratonvm-targets.cmake")
