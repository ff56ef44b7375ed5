find_package(nlohmann_json REQUIRED)
craton_add_java(stream-options java OPTIONS -XDstringConcat=inline)
craton_add_tests(streams craton-harness nlohmann_json::nlohmann_json)
add_dependencies(streams-tests java-stream-options cratonvm-cli cuda-sim)
