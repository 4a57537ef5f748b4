rosetta_python_test(files test_files.py)
