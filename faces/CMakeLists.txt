rosetta_layer(faces USES rosetta_ir PRIVATE ICU::uc)
