craton_add_tests(support craton-support)
