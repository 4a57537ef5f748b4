rosetta_python_test(stones test_stones.py)
rosetta_python_test(examples test_examples.py)
set_tests_properties(examples PROPERTIES LABELS unsanitized)

foreach(example chat embeddings lora resnet trainer)
  rosetta_python_test(examples.${example} test_${example}.py CC=${CMAKE_C_COMPILER})
  set_tests_properties(examples.${example} PROPERTIES LABELS unsanitized)
endforeach()
