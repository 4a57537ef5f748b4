# What `cmake --install`, the wheel and the .deb hold, beside the tools, which install themselves.

# Otherwise CMake pads a tool's library path with an empty entry, which the loader reads as the present folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD)
  # pyproject.toml adds the Python package to the wheel.
  # The tools lie inside it, where they can find the libraries that a manylinux wheel carries.
  set(CMAKE_INSTALL_BINDIR rosetta_m/bin)
  foreach(tool mc mrepl)
    install(PROGRAMS packaging/launcher DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ${tool})
  endforeach()
  return()
endif()

install(CODE "set(package [[${PROJECT_SOURCE_DIR}/python/rosetta_m]])")
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/install_python.cmake)
install(DIRECTORY docs stones examples DESTINATION share/doc/rosetta-m PATTERN __pycache__ EXCLUDE)
install(DIRECTORY editors/vim editors/vscode DESTINATION share/rosetta-m/editors)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(RosettaMConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(DIRECTORY ${CMAKE_CURRENT_LIST_DIR}/package/ DESTINATION share/cmake/RosettaM)
install(FILES ${PROJECT_BINARY_DIR}/RosettaMConfigVersion.cmake DESTINATION share/cmake/RosettaM)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME rosetta-m)
set(CPACK_PACKAGE_CONTACT "The Rosetta M developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "compiler for M, an array notation for machine learning")
set(CPACK_PACKAGE_DESCRIPTION "M has named axes, which are checked before anything runs, and symbolic derivatives.
This package holds the compiler mc, the prompt mrepl and the Python package rosetta_m.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The linker of `mc -o`.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "binutils | lld-19")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3 (>= 3.11), python3-numpy")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-torch)
# Midnight Commander owns /usr/bin/mc too.
set(CPACK_DEBIAN_PACKAGE_CONFLICTS mc)
include(CPack)
