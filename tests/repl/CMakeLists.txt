foreach(suite session run_time commands terminal resizing language memory)
  rosetta_python_test(repl.${suite} test_${suite}.py)
endforeach()
set_tests_properties(repl.language repl.memory PROPERTIES LABELS unsanitized)
