craton_add_java(ptx-emitter java)
craton_add_tests(ptx-emitter craton-ptx-emitter craton-harness)
add_dependencies(ptx-emitter-tests java-ptx-emitter java-offload java-workloads)
