# The manual page and the shells' completions: templates, filled in from the launcher's option table.
add_executable(cratonvm-list-options list_options.cpp)
target_include_directories(cratonvm-list-options PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(cratonvm-list-options PRIVATE fmt::fmt)
target_compile_options(cratonvm-list-options PRIVATE -O0)

set(formats man bash zsh fish)
set(paths man/man1/cratonvm.1 bash-completion/completions/cratonvm zsh/vendor-completions/_cratonvm
          fish/vendor_completions.d/cratonvm.fish)
set(outputs "")
foreach(format path IN ZIP_LISTS formats paths)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/${format}.in)
  set(output ${PROJECT_BINARY_DIR}/share/${path})
  cmake_path(GET output PARENT_PATH folder)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
    COMMAND cratonvm-list-options ${format} ${template} ${output}
    DEPENDS cratonvm-list-options ${template}
    VERBATIM)
  list(APPEND outputs ${output})
endforeach()
add_custom_target(cratonvm-manual ALL DEPENDS ${outputs})
