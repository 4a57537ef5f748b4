find_package(GTest REQUIRED)
include(GoogleTest)

# The Python that runs tests: the one that `./run test` prepares, or else the system's.
find_program(ROSETTA_PYTHON python3 HINTS ${PROJECT_BINARY_DIR}/venv/bin /usr/bin NO_CACHE REQUIRED)

# rosetta_unit_tests(<name> <library>...) makes one test program of the current folder's sources.
function(rosetta_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/support)
  target_compile_definitions(${name}_test PRIVATE ROSETTA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endfunction()

# rosetta_python_test(<name> <file> [<variable>=<value>...]) runs a unittest file, which may import from support/.
function(rosetta_python_test name file)
  add_test(NAME ${name} COMMAND ${ROSETTA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_property(TEST ${name} PROPERTY ENVIRONMENT
               MC=$<TARGET_FILE:mc> PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support ${ARGN})
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
