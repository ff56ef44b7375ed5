find_package(nlohmann_json REQUIRED)
craton_add_java(random-loops java WITHOUT_API)
craton_add_tests(random-loops craton-harness nlohmann_json::nlohmann_json)
add_dependencies(random-loops-tests java-random-loops)
