rosetta_python_test(library test_library.py CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER})

# The test compiles the clients itself. These targets are for clang-tidy, which needs their commands and headers.
set(embed ${PROJECT_SOURCE_DIR}/examples/embed)
set(headers)
file(GLOB programs CONFIGURE_DEPENDS programs/*.m)
foreach(program ${programs} ${embed}/line.m)
  cmake_path(GET program STEM name)
  add_custom_command(OUTPUT ${name}.h ${name}.so COMMAND mc ${program} -o ${name}.so DEPENDS mc ${program} VERBATIM)
  list(APPEND headers ${name}.h)
endforeach()
add_custom_target(client_headers DEPENDS ${headers})

file(GLOB clients CONFIGURE_DEPENDS clients/*.c clients/*.cpp)
add_library(clients OBJECT EXCLUDE_FROM_ALL ${clients} ${embed}/main.c)
target_include_directories(clients PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(clients client_headers)
