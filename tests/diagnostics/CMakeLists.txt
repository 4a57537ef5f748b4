rosetta_python_test(diagnostics.manual test_manual.py)
rosetta_python_test(diagnostics.reporting test_reporting.py)
