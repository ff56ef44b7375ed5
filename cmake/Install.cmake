# A relocatable installation. The folders are fixed, since the library finds the shim and the jar from its own place.

add_custom_target(cratonvm-product)
add_dependencies(cratonvm-product cratonvm-cli cuda-sim cratonvm-manual craton-maven-repo craton-javadoc)

# craton_install(TARGET FOLDER [OPTION...]): the binary also looks for libraries where the archive keeps its own copies.
function(craton_install target folder)
  file(RELATIVE_PATH to_copies /${folder} /${CRATONVM_THIRD_PARTY_FOLDER})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_copies})
  set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN} DESTINATION ${folder})
endfunction()
set(CRATONVM_THIRD_PARTY_FOLDER lib/cratonvm/third-party)

craton_install(cratonvm lib EXPORT cratonvm)
craton_install(cratonvm-cli bin)
install(TARGETS cratonvm-shim LIBRARY DESTINATION lib/cratonvm/server)
craton_install(cuda-sim lib/cratonvm/sim LIBRARY NAMELINK_SKIP)
if(TARGET cratonvm-jit)
  craton_install(cratonvm-jit lib/cratonvm OPTIONAL)
endif()
install(FILES ${CRATONVM_JAR} ${CRATONVM_JAVADOC_JAR} ${CRATONVM_SPARK_JAR} DESTINATION share/java)
install(PROGRAMS packaging/cratonvm-java-home DESTINATION bin)
foreach(folder maven-repo man bash-completion zsh fish)
  install(DIRECTORY ${PROJECT_BINARY_DIR}/share/${folder} DESTINATION share)
endforeach()
install(FILES README.md DESTINATION share/doc/cratonvm)
install(DIRECTORY docs examples DESTINATION share/doc/cratonvm)
install(DIRECTORY embed/include/cratonvm DESTINATION include)

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/package)
write_basic_package_version_file(${package}/cratonvm-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/cratonvm.pc.in ${package}/cratonvm.pc @ONLY)

install(EXPORT cratonvm NAMESPACE cratonvm:: FILE cratonvm-targets.cmake DESTINATION lib/cmake/cratonvm)
install(FILES cmake/cratonvm-config.cmake ${package}/cratonvm-config-version.cmake DESTINATION lib/cmake/cratonvm)
install(FILES ${package}/cratonvm.pc DESTINATION lib/pkgconfig)

# What the package configuration gives, for a project that includes this one. The library cannot itself depend on the
# shim, which links to it.
add_library(cratonvm-whole INTERFACE)
target_link_libraries(cratonvm-whole INTERFACE cratonvm)
add_dependencies(cratonvm-whole cratonvm-shim craton-jar)
add_library(cratonvm::cratonvm ALIAS cratonvm-whole)
set(cratonvm_JAR ${CRATONVM_JAR} CACHE INTERNAL "")
set(cratonvm_SIMULATOR ${CRATONVM_LIB_DIR}/cratonvm/sim/libcuda.so.1 CACHE INTERNAL "")

if(PROJECT_IS_TOP_LEVEL)
  include(packaging/Packages.cmake)
endif()
