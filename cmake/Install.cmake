# A relocatable installation. The folders are fixed, since the library finds the shim and the jar from its own place.

install(TARGETS cratonvm EXPORT cratonvm LIBRARY DESTINATION lib)
install(TARGETS cratonvm-cli RUNTIME DESTINATION bin)
install(TARGETS cratonvm-shim LIBRARY DESTINATION lib/cratonvm/server)
install(TARGETS cuda-sim LIBRARY DESTINATION lib/cratonvm/sim)
if(TARGET cratonvm-jit)
  install(TARGETS cratonvm-jit LIBRARY DESTINATION lib/cratonvm OPTIONAL)
endif()
install(FILES ${CRATONVM_JAR} DESTINATION share/java)
install(DIRECTORY embed/include/cratonvm DESTINATION include)

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/package)
configure_package_config_file(cmake/cratonvm-config.cmake.in ${package}/cratonvm-config.cmake
                              INSTALL_DESTINATION lib/cmake/cratonvm NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(${package}/cratonvm-config-version.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/cratonvm.pc.in ${package}/cratonvm.pc @ONLY)

install(EXPORT cratonvm NAMESPACE cratonvm:: FILE cratonvm-targets.cmake DESTINATION lib/cmake/cratonvm)
install(FILES ${package}/cratonvm-config.cmake ${package}/cratonvm-config-version.cmake DESTINATION lib/cmake/cratonvm)
install(FILES ${package}/cratonvm.pc DESTINATION lib/pkgconfig)
