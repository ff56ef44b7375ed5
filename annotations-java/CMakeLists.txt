craton_add_java(api . WITHOUT_API OPTIONS -Xdoclint:all/protected)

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
