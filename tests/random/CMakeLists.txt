find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS generator/*.cpp)
add_library(rosetta_generator STATIC ${sources})
target_include_directories(rosetta_generator PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rosetta_generator PRIVATE rosetta_lexer fmt::fmt)

add_library(rosetta_results STATIC results.cpp)
target_include_directories(rosetta_results PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(rosetta_results PUBLIC rosetta_ir)

file(GLOB sources CONFIGURE_DEPENDS *.cpp sums/*.cpp)
list(FILTER sources EXCLUDE REGEX "/results.cpp$")
add_executable(random_programs ${sources})
set_target_properties(random_programs PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(random_programs PRIVATE rosetta_generator rosetta_results rosetta_driver CLI11::CLI11)

foreach(first 0 100)
  add_test(NAME random.from-${first} COMMAND random_programs --first ${first} --count 100)
endforeach()
set_tests_properties(random.from-100 PROPERTIES LABELS unsanitized)

add_test(NAME random.sums COMMAND random_programs --sums --count 40)
set_tests_properties(random.sums PROPERTIES LABELS unsanitized)

# Programs that the generator seldom writes, or whose plans need larger arrays than it can afford.
file(GLOB programs CONFIGURE_DEPENDS large/*.m)
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  add_test(NAME random.${name} COMMAND random_programs --file ${program} --count 8)
  set_tests_properties(random.${name} PROPERTIES LABELS unsanitized)
endforeach()
