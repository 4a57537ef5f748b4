rosetta_python_test(installing test_installing.py CMAKE=${CMAKE_COMMAND} BUILD=${PROJECT_BINARY_DIR})
set_tests_properties(installing PROPERTIES LABELS unsanitized)
