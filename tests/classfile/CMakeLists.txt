craton_add_tests(classfile craton-assembler craton-harness PkgConfig::LIBZIP)
