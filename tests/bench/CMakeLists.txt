craton_add_tests(bench craton-comparison)
