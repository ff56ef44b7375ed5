craton_add_java(jdk-fixtures fixtures WITHOUT_API)
craton_add_tests(jdk craton-harness)
