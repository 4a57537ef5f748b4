rosetta_python_test(mc test_mc.py)
rosetta_python_test(advice test_advice.py)
rosetta_python_test(watch test_watch.py)
