craton_add_java(analyzer java OPTIONS -g)
craton_add_tests(analyzer craton-analyzer craton-assembler craton-harness)
add_dependencies(analyzer-tests java-analyzer)
