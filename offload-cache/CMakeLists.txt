find_package(nlohmann_json REQUIRED)
craton_add_part(offload-cache craton-ptx-emitter craton-cpu-jit craton-analyzer craton-vm craton-cuda-bridge craton-support)
target_link_libraries(craton-offload-cache PRIVATE nlohmann_json::nlohmann_json)

# The Java side of parallel streams joins java.util.stream, and travels inside the library.
craton_add_java(stream-runtime api/streams/java WITHOUT_API
                OPTIONS -g:none --patch-module java.base=${CMAKE_CURRENT_SOURCE_DIR}/api/streams/java)
set(embed_classes ${CMAKE_CURRENT_SOURCE_DIR}/api/streams/EmbedClasses.cmake)
add_custom_command(
  OUTPUT stream_classes.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CRATONVM_CLASSES_DIR}/stream-runtime -DOUTPUT=stream_classes.cpp
          -P ${embed_classes}
  DEPENDS java-stream-runtime ${CRATONVM_CLASSES_DIR}/stream-runtime.stamp ${embed_classes}
  VERBATIM)
target_sources(craton-offload-cache PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/stream_classes.cpp)
