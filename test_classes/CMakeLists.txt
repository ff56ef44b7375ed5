foreach(suite annotations hazards natural streams programs compiled)
  craton_add_java(${suite} ${suite})
endforeach()

# Debian's jars name optional jars in their manifests, which -Xlint:path would report as missing.
set(library_jars /usr/share/java/gson.jar /usr/share/java/h2.jar /usr/share/java/js.jar)
foreach(jar IN LISTS library_jars)
  if(NOT EXISTS ${jar})
    message(FATAL_ERROR "The tests need ${jar}. Run scripts/build, or configure with -DCRATONVM_BUILD_TESTS=OFF.")
  endif()
endforeach()
craton_add_java(libraries libraries CLASS_PATH ${library_jars} OPTIONS -Xlint:-path)
