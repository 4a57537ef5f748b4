rosetta_python_test(format.command test_format.py)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stones/*.m ${PROJECT_SOURCE_DIR}/examples/*.m)
add_test(NAME format.stones-and-examples COMMAND mc --fmt --check ${programs} ${PROJECT_SOURCE_DIR}/ir/prelude.m)
