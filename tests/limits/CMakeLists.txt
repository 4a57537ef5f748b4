rosetta_python_test(limits test_limits.py)
rosetta_python_test(tapes test_tapes.py)
# The sanitizers reserve terabytes of address space, which these tests cap.
set_tests_properties(limits tapes PROPERTIES LABELS unsanitized)
# Its caps are on processor time, which grows when another test shares the caches.
set_tests_properties(limits PROPERTIES RUN_SERIAL ON)
