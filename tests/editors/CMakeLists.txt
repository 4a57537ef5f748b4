set_target_properties(generate_grammar PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME editors COMMAND ${ROSETTA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/test_editors.py)
set_tests_properties(editors PROPERTIES ENVIRONMENT GENERATE_GRAMMAR=$<TARGET_FILE:generate_grammar>)
