add_test(NAME format.command COMMAND ${ROSETTA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_format.py)
set_tests_properties(format.command PROPERTIES ENVIRONMENT MC=$<TARGET_FILE:mc>)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stones/*.m ${PROJECT_SOURCE_DIR}/examples/*.m)
add_test(NAME format.stones-and-examples COMMAND mc --fmt --check ${programs} ${PROJECT_SOURCE_DIR}/ir/prelude.m)
