# CPack runs this on the installed files, before it packs them: licences, and what differs between the two packages.

set(root ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

# pack_licence(PACKAGE): that of a Debian package whose code travels in ours.
function(pack_licence package)
  set(licence /usr/share/doc/${package}/copyright)
  if(EXISTS ${licence})
    file(MAKE_DIRECTORY ${root}/share/doc/cratonvm/licences)
    file(COPY_FILE ${licence} ${root}/share/doc/cratonvm/licences/${package})
  else()
    message(WARNING "Found no licence to pack for ${package}")
  endif()
endfunction()

foreach(built_in llvm-19-dev libboost-context-dev libcli11-dev libxbyak-dev nlohmann-json3-dev)
  pack_licence(${built_in})
endforeach()

if(CPACK_GENERATOR STREQUAL DEB)
  file(GLOB pages ${root}/share/man/man1/*.1)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  return()
endif()

# The archive has copies of the libraries that a machine may lack, or have in another version. It leaves out those that
# every system has, and that must be the same ones as a host program, the JDK or the GPU's driver uses.
file(GLOB_RECURSE own ${root}/lib/*.so ${root}/lib/*.so.1)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/bin/cratonvm LIBRARIES ${own} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(cratonvm|c|m|dl|rt|pthread|gcc_s|stdc\\+\\+|z|bz2|crypto)\\.so")

set(copies ${root}/${CPACK_CRATONVM_THIRD_PARTY_FOLDER})
file(MAKE_DIRECTORY ${copies})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE ${library} ${copies}/${name})
  execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^[^:]+")
    set(name ${CMAKE_MATCH_0})
  endif()
  pack_licence(${name})
endforeach()
