foreach(topic calls sizes state cache weights copies streams torch torch_operator manual)
  rosetta_python_test(python.${topic} test_${topic}.py)
  set_tests_properties(python.${topic} PROPERTIES LABELS unsanitized)
endforeach()
