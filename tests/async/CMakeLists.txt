find_package(nlohmann_json REQUIRED)
craton_add_java(async java OPTIONS -XDstringConcat=inline)
craton_add_tests(async craton-harness nlohmann_json::nlohmann_json)
add_dependencies(async-tests java-async java-pipeline java-render cratonvm-cli cuda-sim)
