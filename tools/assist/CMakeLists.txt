rosetta_layer(assist USES rosetta_lexer)
