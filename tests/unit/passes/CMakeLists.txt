rosetta_unit_tests(passes rosetta_ir)
