find_package(nlohmann_json REQUIRED)
# Concatenation by invokedynamic would take longer to link than these programs take to run.
craton_add_java(offload java OPTIONS -XDstringConcat=inline)
craton_add_tests(offload craton-harness nlohmann_json::nlohmann_json)
add_dependencies(offload-tests java-offload cratonvm-cli cuda-sim)
