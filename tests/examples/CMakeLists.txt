rosetta_python_test(stones test_stones.py)
rosetta_python_test(examples test_examples.py)
set_tests_properties(examples PROPERTIES LABELS unsanitized)
