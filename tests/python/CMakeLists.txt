foreach(topic calls cache torch manual)
  rosetta_python_test(python.${topic} test_${topic}.py)
endforeach()
set_tests_properties(python.calls python.cache python.torch python.manual PROPERTIES LABELS unsanitized)
