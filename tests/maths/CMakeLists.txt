find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
craton_add_tests(maths craton-maths PkgConfig::MPFR)
