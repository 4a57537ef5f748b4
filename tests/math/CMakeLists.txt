rosetta_python_test(math.read-back test_read_back.py)
rosetta_python_test(math.typesetting test_typesetting.py)
rosetta_python_test(math.adjoints test_adjoints.py)
