# rosetta_embed(<target> <function> <file>)
#
# Compiles a file's bytes into the target, so that the tools run from anywhere. The file may be one that the build
# makes. The target declares `namespace rosetta::embedded { std::string_view <function>(); }` to read them.
function(rosetta_embed target function file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${function}.cpp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -Dfunction=${function} -Dfile=${file} -Dsource=${source} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${file} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded.cpp.in
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  target_sources(${target} PRIVATE ${source})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_path(ABSOLUTE_PATH file)
  # The source holds the digest, since a compiler cache may not see what the assembler includes.
  file(SHA256 ${file} digest)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/embedded.cpp.in ${source} @ONLY)
  file(TOUCH ${source})
endif()
