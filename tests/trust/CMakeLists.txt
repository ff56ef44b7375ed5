find_package(nlohmann_json REQUIRED)
craton_add_java(trust java OPTIONS -g -XDstringConcat=inline)
craton_add_tests(trust craton-harness nlohmann_json::nlohmann_json)
add_dependencies(trust-tests java-trust cratonvm-cli cuda-sim)
