include(CheckCSourceRuns)

set(engines jit reference)
set(flags_jit --engine=jit)
set(flags_reference --engine=reference)
foreach(level v2 v3)
  check_c_source_runs("int main(void) { return !__builtin_cpu_supports(\"x86-64-${level}\"); }" runs_${level})
  if(runs_${level})
    list(APPEND engines x86-64-${level})
    set(flags_x86-64-${level} --cpu=x86-64-${level})
  endif()
endforeach()

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [a-z]*)
foreach(folder IN LISTS entries)
  if(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    continue()
  endif()
  foreach(engine IN LISTS engines)
    add_test(NAME language.${folder}.${engine}
             COMMAND ${ROSETTA_PYTHON} run.py ${folder} --mc $<TARGET_FILE:mc> --flags=${flags_${engine}}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(language.${folder}.${engine} PROPERTIES PROCESSORS 2)
    # The sanitizers see nothing new in another processor's code, and make the large cases too slow to interpret.
    if(engine MATCHES "^x86" OR "${folder}.${engine}" STREQUAL "numerics.reference")
      set_tests_properties(language.${folder}.${engine} PROPERTIES LABELS unsanitized)
    endif()
  endforeach()
endforeach()
