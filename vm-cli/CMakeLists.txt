find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(cratonvm-cli ${sources})
target_link_libraries(cratonvm-cli PRIVATE cratonvm craton-support CLI11::CLI11 Threads::Threads)
set_target_properties(cratonvm-cli PROPERTIES OUTPUT_NAME cratonvm RUNTIME_OUTPUT_DIRECTORY ${CRATONVM_BIN_DIR}
                                              INSTALL_RPATH $ORIGIN/../lib BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(cratonvm-cli cratonvm-shim)
# It runs once and briefly, and CLI11 takes long to optimise.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)

add_subdirectory(manual)
