craton_add_part(cuda-bridge craton-support ${CMAKE_DL_LIBS})
