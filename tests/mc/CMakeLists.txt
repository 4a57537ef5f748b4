rosetta_python_test(mc test_mc.py)
