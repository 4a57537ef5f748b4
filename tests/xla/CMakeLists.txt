# The Python with JAX that `./run test` prepares.
set(jax_python ${PROJECT_BINARY_DIR}/jax-venv/bin/python)

add_executable(xla_agreement agreement.cpp)
set_target_properties(xla_agreement PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(xla_agreement PRIVATE rosetta_results rosetta_xla)

add_test(NAME xla.cases COMMAND xla_agreement 1 ${CMAKE_CURRENT_SOURCE_DIR}/cases)
add_test(NAME xla.language COMMAND xla_agreement 3 ${PROJECT_SOURCE_DIR}/tests/language)
add_test(NAME xla.random COMMAND random_programs --xla --count 60)
set(tests xla.cases xla.language xla.random)
foreach(topic benchmark engine functions run_time sharding)
  add_test(NAME xla.${topic} COMMAND ${jax_python} ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  list(APPEND tests xla.${topic})
endforeach()

set(environment ROSETTA_PYTHON=${jax_python} MC=$<TARGET_FILE:mc>
                PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support:${PROJECT_SOURCE_DIR}/tests/python)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" LABELS unsanitized)
set(benchmark_path ${PROJECT_SOURCE_DIR}/bench:${PROJECT_SOURCE_DIR}/python)
set_property(TEST xla.benchmark PROPERTY ENVIRONMENT_MODIFICATION PYTHONPATH=path_list_append:${benchmark_path})
