# rosetta_layer(<name> USES <target>... [PRIVATE <target>...])
#
# Makes the library rosetta_<name> from every source under the current folder. Its include path holds a
# link to that folder alone, so an #include that points against the layers does not compile.
function(rosetta_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 LAYER "" "" "USES;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})

  set(root ${PROJECT_BINARY_DIR}/include/rosetta_${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${folder} SYMBOLIC)

  add_library(rosetta_${name} STATIC ${sources})
  set_target_properties(rosetta_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(rosetta_${name} PUBLIC ${root})
  target_link_libraries(rosetta_${name} PUBLIC ${LAYER_USES} PRIVATE ${LAYER_PRIVATE})
endfunction()
