# cmake -S . -B build [-DMC=path/to/mc] && cmake --build build && build/fit
cmake_minimum_required(VERSION 3.20)
project(Fit LANGUAGES C)

find_program(MC mc HINTS ${PROJECT_SOURCE_DIR}/../../build/bin REQUIRED)
add_custom_command(OUTPUT line.so line.h
                   COMMAND ${MC} ${PROJECT_SOURCE_DIR}/line.m -o line.so
                   DEPENDS line.m ${MC}
                   VERBATIM)

add_executable(fit main.c line.h)
target_include_directories(fit PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(fit PRIVATE ${PROJECT_BINARY_DIR}/line.so)
