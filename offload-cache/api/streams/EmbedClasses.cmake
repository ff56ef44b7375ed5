# Writes the C++ file OUTPUT, which defines stream_classes(): every class file under FOLDER.

file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*.class)
set(rows "")
foreach(file IN LISTS files)
  file(READ ${FOLDER}/${file} hex HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" escaped ${hex})
  string(REGEX REPLACE "\\.class$" "" name ${file})
  string(APPEND rows "      {\"${name}\", \"${escaped}\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"offload-cache/api/streams/interception.hpp\"

std::span<const craton::vm::BuiltInClass> craton::offload::stream_classes() {
  using namespace std::string_view_literals;
  static constexpr vm::BuiltInClass kClasses[] = {
${rows}  };
  return kClasses;
}
")
