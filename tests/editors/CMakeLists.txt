set_target_properties(generate_grammar PROPERTIES EXCLUDE_FROM_ALL OFF)
rosetta_python_test(editors test_editors.py GENERATE_GRAMMAR=$<TARGET_FILE:generate_grammar>)
rosetta_python_test(editors.clients test_clients.py)
