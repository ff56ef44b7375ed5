craton_add_java(api . WITHOUT_API OPTIONS -Xdoclint:all/protected -XDstringConcat=inline)

file(CONFIGURE OUTPUT manifest.txt CONTENT "Automatic-Module-Name: craton.gpu\nImplementation-Version: @PROJECT_VERSION@\n")
cmake_path(GET CRATONVM_JAR PARENT_PATH jar_folder)
add_custom_command(
  OUTPUT ${CRATONVM_JAR}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${jar_folder}
  COMMAND ${CRATONVM_JAVA_HOME}/bin/jar ${CRATONVM_JDK_TOOL_FLAGS} --create --file ${CRATONVM_JAR}
          --manifest manifest.txt -C ${CRATONVM_CLASSES_DIR}/api .
  DEPENDS java-api ${CRATONVM_CLASSES_DIR}/api.stamp ${CMAKE_CURRENT_BINARY_DIR}/manifest.txt
  COMMENT "Packing the craton.gpu jar"
  VERBATIM)
add_custom_target(craton-jar ALL DEPENDS ${CRATONVM_JAR})

# Any warning fails the build, so every public member stays documented.
set(CRATONVM_JAVADOC_JAR ${jar_folder}/craton-gpu-annotations-javadoc.jar CACHE INTERNAL "")
set(pages ${PROJECT_BINARY_DIR}/javadoc)
add_custom_command(
  OUTPUT ${CRATONVM_JAVADOC_JAR}
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${pages}
  COMMAND ${CRATONVM_JAVA_HOME}/bin/javadoc ${CRATONVM_JDK_TOOL_FLAGS} -Xdoclint:all -Werror -quiet -notimestamp
          -encoding UTF-8 -windowtitle "cratonvm ${PROJECT_VERSION}" -d ${pages}
          -sourcepath ${CMAKE_CURRENT_SOURCE_DIR} -subpackages craton:edu
  COMMAND ${CRATONVM_JAVA_HOME}/bin/jar ${CRATONVM_JDK_TOOL_FLAGS} --create --file ${CRATONVM_JAVADOC_JAR} -C ${pages} .
  DEPENDS craton-jar ${CRATONVM_JAR}
  COMMENT "Writing the Javadoc"
  VERBATIM)
add_custom_target(craton-javadoc ALL DEPENDS ${CRATONVM_JAVADOC_JAR})
