craton_add_tests(programs craton-harness)
add_dependencies(programs-tests cratonvm-cli cuda-sim java-churn)

# CTest lists a program's tests anew only when it is relinked, so a change to a suite must relink it.
foreach(suite annotations hazards idioms natural streams programs java21 java25 compiled libraries life poisson pricing
              startup decoder applications workloads benchmarks unseen numeric-libraries numerics unseen-numerics vendor)
  if(NOT TARGET java-${suite} AND suite MATCHES ^java)
    continue()
  endif()
  add_dependencies(programs-tests java-${suite})
  set_property(TARGET programs-tests APPEND PROPERTY LINK_DEPENDS ${CRATONVM_CLASSES_DIR}/${suite}.stamp)
endforeach()
