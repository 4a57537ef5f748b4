# cmake -S . -B build [-DMC=path/to/mc] && cmake --build build && build/fit
cmake_minimum_required(VERSION 3.20)
project(Fit LANGUAGES C)

find_program(MC mc HINTS ${PROJECT_SOURCE_DIR}/../../build/bin REQUIRED)
add_custom_command(OUTPUT line.so line.h
                   COMMAND ${MC} ${PROJECT_SOURCE_DIR}/line.m -o line.so
                   DEPENDS line.m ${MC}
                   VERBATIM)
add_library(line SHARED IMPORTED)
set_target_properties(line PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/line.so
                                      INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR})

add_executable(fit main.c line.h)
target_link_libraries(fit PRIVATE line)
