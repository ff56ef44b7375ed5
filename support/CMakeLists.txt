find_package(fmt REQUIRED GLOBAL)
find_package(spdlog REQUIRED)
craton_add_part(support fmt::fmt)
target_link_libraries(craton-support PRIVATE spdlog::spdlog)
