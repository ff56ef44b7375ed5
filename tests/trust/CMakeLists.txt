find_package(nlohmann_json REQUIRED)
craton_add_java(trust java OPTIONS -g -XDstringConcat=inline)
craton_add_java(worded-named messages WITHOUT_API OPTIONS -g)
craton_add_java(worded-lines messages WITHOUT_API OPTIONS -g:source,lines)
craton_add_java(worded-bare messages WITHOUT_API OPTIONS -g:none)

set(jars jama commons-math3 ejml-core ejml-ddense ejml-fdense ejml-zdense ejml-dsparse)
list(TRANSFORM jars REPLACE .+ /usr/share/java/\\0.jar)
foreach(jar IN LISTS jars ITEMS /usr/share/java/eclipse-jdt-core.jar)
  if(NOT EXISTS ${jar})
    message(FATAL_ERROR "The tests need ${jar}. Run scripts/build, or configure with -DCRATONVM_BUILD_TESTS=OFF.")
  endif()
endforeach()
craton_add_java(numeric libraries WITHOUT_API CLASS_PATH ${jars} OPTIONS -Xlint:-path)

craton_add_tests(trust craton-harness nlohmann_json::nlohmann_json)
string(JOIN : class_path ${jars})
target_compile_definitions(trust-tests PRIVATE CRATON_NUMERIC_JARS="${class_path}"
                                               CRATON_TRUST_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}/java")
add_dependencies(trust-tests java-trust java-numeric java-worded-named java-worded-lines java-worded-bare
                 cratonvm-cli cuda-sim)
