rosetta_python_test(limits test_limits.py)
# The sanitizers reserve terabytes of address space, which these tests cap.
set_tests_properties(limits PROPERTIES LABELS unsanitized)
