# The plug-in for Spark's executors. It compiles against our own declarations of the few members of Spark that it uses,
# which stay out of the jar, so building needs no Spark.
craton_add_java(spark-plugin .)

add_custom_command(
  OUTPUT ${CRATONVM_SPARK_JAR}
  COMMAND ${CMAKE_COMMAND} -E tar cf ${CRATONVM_SPARK_JAR} --format=zip craton
  WORKING_DIRECTORY ${CRATONVM_CLASSES_DIR}/spark-plugin
  DEPENDS java-spark-plugin ${CRATONVM_CLASSES_DIR}/spark-plugin.stamp
  COMMENT "Packing the plug-in for Spark"
  VERBATIM)
add_custom_target(craton-spark-jar ALL DEPENDS ${CRATONVM_SPARK_JAR})
