rosetta_layer(runtime USES rosetta_base)
