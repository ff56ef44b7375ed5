set(png ${CMAKE_CURRENT_SOURCE_DIR}/png/Png.java)

# With -g the decisions name variables, and not their slots.
craton_add_java(life life WITHOUT_API OPTIONS -g)
craton_add_java(heat heat SOURCES ${png} OPTIONS -g)
craton_add_java(pipeline pipeline OPTIONS -g)
craton_add_java(render render SOURCES ${png} OPTIONS -g)
craton_add_java(poisson poisson OPTIONS -g)
craton_add_java(decoder decoder WITHOUT_API OPTIONS -g)
# The job itself needs Spark, so scripts/spark compiles it.
craton_add_java(pricing spark/pricing WITHOUT_API OPTIONS -g)
if(CRATONVM_JDK_25)
  craton_add_java(mend-hadoop spark/jdk25 WITHOUT_API JDK 25)
endif()
