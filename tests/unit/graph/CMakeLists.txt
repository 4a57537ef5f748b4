rosetta_unit_tests(graph rosetta_ir)
