find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr)
craton_add_java(maths java OPTIONS -XDstringConcat=inline)
craton_add_tests(maths craton-maths craton-classfile craton-harness nlohmann_json::nlohmann_json PkgConfig::MPFR)
add_dependencies(maths-tests java-maths cratonvm-cli cuda-sim)
# These do the arithmetic themselves, as the product compiles it.
target_compile_options(maths-tests PRIVATE -O2)
