rosetta_layer(ir USES rosetta_parser rosetta_runtime)
