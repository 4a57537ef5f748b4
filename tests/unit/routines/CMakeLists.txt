rosetta_unit_tests(routines rosetta_support)

if(TARGET rosetta_routines_v3)
  rosetta_python_test(routines.symbols test_symbols.py
                      avx2=$<TARGET_OBJECTS:rosetta_routines_v3> avx512=$<TARGET_OBJECTS:rosetta_routines_v4>)
endif()
