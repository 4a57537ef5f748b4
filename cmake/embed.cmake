# rosetta_embed(<target> <function> <file>)
#
# Compiles a file's bytes into the target, so that the tools run from anywhere. The target declares
# `namespace rosetta::embedded { std::string_view <function>(); }` to read them.
function(rosetta_embed target function file)
  cmake_path(ABSOLUTE_PATH file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  # The source holds the digest, since a compiler cache may not see what the assembler includes.
  file(SHA256 ${file} digest)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  target_sources(${target} PRIVATE ${source})
endfunction()
