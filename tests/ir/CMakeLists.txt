craton_add_java(ir java WITHOUT_API)
craton_add_tests(ir craton-ir craton-assembler craton-harness)
add_dependencies(ir-tests java-ir)
