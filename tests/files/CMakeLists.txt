rosetta_python_test(files test_files.py)
rosetta_python_test(files.order test_order.py
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/repl)
rosetta_python_test(files.shards test_shards.py
                    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/python)
rosetta_python_test(files.texts test_texts.py)
rosetta_python_test(files.memory test_memory.py)
# The sanitizers reserve terabytes of address space, and Python cannot open a library that needs them.
set_tests_properties(files.shards files.memory PROPERTIES LABELS unsanitized)
