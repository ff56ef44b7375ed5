# What an installation has beside the product: the jar in a Maven repository, the maker of JAVA_HOME folders, and
# the plug-in for Spark.

add_subdirectory(spark)

configure_file(cratonvm-java-home ${CRATONVM_BIN_DIR}/cratonvm-java-home COPYONLY)
configure_file(cratonvm-java-home.1 ${PROJECT_BINARY_DIR}/share/man/man1/cratonvm-java-home.1 COPYONLY)

cmake_path(GET CRATONVM_JAR STEM artifact)
set(stem ${PROJECT_BINARY_DIR}/share/maven-repo/craton/gpu/${artifact}/${PROJECT_VERSION}/${artifact}-${PROJECT_VERSION})
configure_file(pom.xml.in ${stem}.pom @ONLY)

set(java_folder ${PROJECT_SOURCE_DIR}/annotations-java)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${java_folder} ${java_folder}/*.java)
list(TRANSFORM sources PREPEND ${java_folder}/ OUTPUT_VARIABLE source_paths)
# Maven warns of each file that has no checksum.
set(write_checksums [[for file; do sha1sum <"$file" | cut -c -40 >"$file.sha1"; done]])
add_custom_command(
  OUTPUT ${stem}.jar ${stem}-sources.jar
  COMMAND ${CMAKE_COMMAND} -E copy ${CRATONVM_JAR} ${stem}.jar
  COMMAND ${CMAKE_COMMAND} -E tar cf ${stem}-sources.jar --format=zip ${sources}
  COMMAND sh -c "${write_checksums}" sh ${stem}.pom ${stem}.jar ${stem}-sources.jar
  WORKING_DIRECTORY ${java_folder}
  DEPENDS craton-jar ${CRATONVM_JAR} ${stem}.pom ${source_paths}
  COMMENT "Filling the Maven repository"
  VERBATIM)
add_custom_target(craton-maven-repo ALL DEPENDS ${stem}.jar ${stem}-sources.jar)
