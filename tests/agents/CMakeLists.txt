craton_add_java(agents java WITHOUT_API OPTIONS -g)

find_package(nlohmann_json REQUIRED)
craton_add_tests(agents craton-harness nlohmann_json::nlohmann_json)
add_dependencies(agents-tests java-agents cratonvm-cli cratonvm-jit cuda-sim)

add_library(greedy-agent MODULE library/greedy_agent.cpp)
target_include_directories(greedy-agent SYSTEM PRIVATE ${CRATONVM_JNI_INCLUDE_DIRS})
target_compile_definitions(agents-tests PRIVATE CRATON_GREEDY_AGENT="$<TARGET_FILE:greedy-agent>")
add_dependencies(agents-tests greedy-agent)
