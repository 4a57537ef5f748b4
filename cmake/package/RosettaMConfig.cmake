# find_package(RosettaM) gives the compiler as RosettaM::mc, and:
#
# rosetta_m_add_library(<name> <program.m> [<option of mc>...])
#
# Compiles the program into <name>.so and <name>.h, again whenever it or a file that it uses or loads changes. A
# target that links <name> can include the header, and call m_<name>.
if(CMAKE_VERSION VERSION_LESS 3.21)
  set(RosettaM_FOUND FALSE)
  set(RosettaM_NOT_FOUND_MESSAGE "RosettaM needs CMake 3.21 or later")
  return()
endif()
cmake_policy(VERSION 3.21)

if(NOT TARGET RosettaM::mc)
  get_filename_component(_rosetta_m_mc "${CMAKE_CURRENT_LIST_DIR}/../../../bin/mc" ABSOLUTE)
  add_executable(RosettaM::mc IMPORTED)
  set_target_properties(RosettaM::mc PROPERTIES IMPORTED_LOCATION "${_rosetta_m_mc}")
  unset(_rosetta_m_mc)
endif()

function(rosetta_m_add_library name program)
  cmake_path(ABSOLUTE_PATH program NORMALIZE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/rosetta_m/${name}")
  set(stem "${folder}/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(
    OUTPUT "${stem}.so" "${stem}.h"
    COMMAND RosettaM::mc "${program}" ${ARGN} -o "${stem}.so"
    COMMAND RosettaM::mc "${program}" ${ARGN} --emit=signature -o "${stem}.json"
    COMMAND "${CMAKE_COMMAND}" "-Dstem=${stem}" "-Dprogram=${program}" -P
            "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/write_depfile.cmake"
    DEPENDS "${program}" RosettaM::mc
    DEPFILE "${stem}.d"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Compiling ${program}"
    VERBATIM)
  add_custom_target(${name}_compile ALL DEPENDS "${stem}.so" "${stem}.h")

  add_library(${name} SHARED IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION "${stem}.so" IMPORTED_SONAME "${name}.so"
                                           INTERFACE_INCLUDE_DIRECTORIES "${folder}")
  add_dependencies(${name} ${name}_compile)
endfunction()
