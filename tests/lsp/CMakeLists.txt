rosetta_python_test(lsp.features test_features.py)
rosetta_python_test(lsp.rename test_rename.py)
rosetta_python_test(lsp.protocol test_protocol.py)
