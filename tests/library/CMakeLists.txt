rosetta_python_test(library test_library.py CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})
