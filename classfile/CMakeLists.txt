# libzip's own CMake package insists on its command-line tools being installed.
find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBZIP REQUIRED IMPORTED_TARGET GLOBAL libzip)
craton_add_part(classfile craton-support)
target_link_libraries(craton-classfile PRIVATE PkgConfig::LIBZIP)
