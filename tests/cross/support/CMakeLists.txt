# What a library carries and links against, built for AArch64 by support/'s own rules.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
project(Support LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
set(warnings -Wall -Wextra -Wno-missing-field-initializers)

cmake_path(SET PROJECT_SOURCE_DIR NORMALIZE ${PROJECT_SOURCE_DIR}/../../..)
include(${PROJECT_SOURCE_DIR}/cmake/layers.cmake)
add_subdirectory(${PROJECT_SOURCE_DIR}/support support)

add_custom_command(OUTPUT empty.so COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib -x c++ /dev/null -o empty.so VERBATIM)
add_custom_target(empty_library ALL DEPENDS empty.so)
add_executable(call call.c)
