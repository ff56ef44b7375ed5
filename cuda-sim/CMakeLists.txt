# The simulated driver. It shares no code with the other parts, and takes only fmt from outside.
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS base/*.cpp ptx/*.cpp machine/*.cpp isa/*.cpp driver/*.cpp api/*.cpp)
add_library(cuda-sim-objects OBJECT ${sources})
target_include_directories(cuda-sim-objects PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cuda-sim-objects PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
# Directed rounding is done by the host's arithmetic, so the compiler must not assume round-to-nearest.
target_compile_options(cuda-sim-objects PRIVATE -frounding-math)

# add_simulated_driver(TARGET RELEASE FOLDER): a libcuda.so.1 with the entry points of one CUDA release.
function(add_simulated_driver target release folder)
  add_library(${target} SHARED releases/${release}.cpp)
  target_link_libraries(${target} PRIVATE cuda-sim-objects)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  # -Bsymbolic keeps its calls to itself away from another libcuda in the process.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports},-Bsymbolic,-z,nodelete)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LINK_DEPENDS ${exports} LIBRARY_OUTPUT_DIRECTORY ${CRATONVM_LIB_DIR}/cratonvm/${folder})
endfunction()

add_simulated_driver(cuda-sim cuda_13_0 sim)
add_simulated_driver(cuda-sim-12 cuda_12_0 sim/12.0)
