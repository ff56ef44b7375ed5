craton_add_java(random-methods java WITHOUT_API)
craton_add_java(jit-programs programs WITHOUT_API)
craton_add_tests(jit craton-harness)
add_dependencies(jit-tests cratonvm-cli java-random-methods java-jit-programs java-compiled)
