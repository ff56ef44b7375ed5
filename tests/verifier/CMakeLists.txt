craton_add_java(verifier java WITHOUT_API)
craton_add_tests(verifier craton-vm craton-assembler craton-harness)
add_dependencies(verifier-tests java-verifier cratonvm-cli)
