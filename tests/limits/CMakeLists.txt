rosetta_python_test(limits test_limits.py)
rosetta_python_test(tapes test_tapes.py)
# The sanitizers reserve terabytes of address space, which these tests cap.
set_tests_properties(limits tapes PROPERTIES LABELS unsanitized)
