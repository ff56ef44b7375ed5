find_package(nlohmann_json REQUIRED)
craton_add_java(kernels java OPTIONS -XDstringConcat=inline)
craton_add_tests(kernels craton-offload-cache craton-harness nlohmann_json::nlohmann_json)
add_dependencies(kernels-tests java-kernels cratonvm-cli cuda-sim cuda-sim-12)
