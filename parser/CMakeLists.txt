rosetta_layer(parser USES rosetta_lexer)
