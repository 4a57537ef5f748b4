foreach(topic calls cache torch manual)
  rosetta_python_test(python.${topic} test_${topic}.py)
endforeach()
