add_executable(primitive_table primitive_table.cpp)
set_target_properties(primitive_table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(primitive_table PRIVATE rosetta_lexer)

rosetta_python_test(docs test_docs.py PRIMITIVE_TABLE=$<TARGET_FILE:primitive_table>)
