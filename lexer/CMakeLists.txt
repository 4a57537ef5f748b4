rosetta_layer(lexer USES rosetta_base PRIVATE ICU::uc)
