add_test(NAME CheckLayers.CatchesEachKindOfFault COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults)
set_tests_properties(CheckLayers.CatchesEachKindOfFault PROPERTIES LABELS layers)
