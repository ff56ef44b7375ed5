find_package(fmt REQUIRED GLOBAL)
find_library(CRATONVM_XXHASH xxhash REQUIRED)
craton_add_part(support fmt::fmt)
target_link_libraries(craton-support PRIVATE ${CRATONVM_XXHASH})
