rosetta_python_test(cost test_cost.py)
