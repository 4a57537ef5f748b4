rosetta_unit_tests(repl rosetta_repl)
