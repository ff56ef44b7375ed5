# A package of a sanitized build would not run by itself.
if(CRATONVM_SANITIZE)
  return()
endif()

function(add_package_test name script jdk)
  add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${PROJECT_BINARY_DIR})
  set_tests_properties(${name} PROPERTIES LABELS packages SKIP_RETURN_CODE 77 COST 50
                                          ENVIRONMENT "JAVA_HOME=${jdk};CXX=${CMAKE_CXX_COMPILER}")
endfunction()

add_package_test(DebianPackage.InstallsAndOffloads debian ${CRATONVM_JAVA_HOME})
add_package_test(Archive.OffloadsWhereverItIsUnpacked archive ${CRATONVM_JAVA_HOME})
add_package_test(FetchContent.BuildsAndOffloads fetch-content ${CRATONVM_JAVA_HOME})
add_package_test(JavaHome.RunsMavensForkedTests maven ${CRATONVM_JAVA_HOME})
add_package_test(Packages.HaveNoAssertions assertions ${CRATONVM_JAVA_HOME})
add_package_test(Manual.CoversEveryOption manual ${CRATONVM_JAVA_HOME})
foreach(feature IN LISTS CRATONVM_JDK_FEATURES)
  if(CRATONVM_JDK_${feature})
    add_package_test(JavaHome.StandsInForJdk${feature} java-home ${CRATONVM_JDK_${feature}})
  endif()
endforeach()
set_tests_properties(FetchContent.BuildsAndOffloads JavaHome.RunsMavensForkedTests PROPERTIES LABELS packages-sweep)
