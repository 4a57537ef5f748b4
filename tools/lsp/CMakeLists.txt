rosetta_layer(lsp USES rosetta_ir PRIVATE rosetta_assist rosetta_faces nlohmann_json::nlohmann_json)
