craton_add_java(ir java WITHOUT_API)
craton_add_tests(ir craton-loops craton-assembler craton-harness)
add_dependencies(ir-tests java-ir)
