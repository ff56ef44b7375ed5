# A package of a sanitized build would not run by itself.
if(CRATONVM_SANITIZE)
  return()
endif()

set(names DebianPackage.InstallsAndOffloads Archive.OffloadsWhereverItIsUnpacked JavaHome.StandsInForAJdk
          JavaHome.RunsMavensForkedTests FetchContent.BuildsAndOffloads Manual.CoversEveryOption)
set(scripts debian archive java-home maven fetch-content manual)
foreach(name script IN ZIP_LISTS names scripts)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES LABELS packages SKIP_RETURN_CODE 77 COST 50
                                          ENVIRONMENT "JAVA_HOME=${CRATONVM_JAVA_HOME};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
