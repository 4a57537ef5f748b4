cmake_minimum_required(VERSION 3.25)
# LLVM's package runs C checks, so C is enabled too.
project(RosettaM VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2" CACHE STRING "" FORCE)
endif()

option(ROSETTA_TESTS "Build the tests" ON)
option(ROSETTA_WERROR "Treat warnings as errors" OFF)
option(ROSETTA_SANITIZE "Build with AddressSanitizer and UBSan, and build the fuzzers" OFF)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Partial designated initialisers are the house style.
set(warnings -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ROSETTA_WERROR}>:-Werror>)
# Contraction is off so that the reference interpreter rounds as written.
add_compile_options(${warnings} -ffp-contract=off)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_package(nlohmann_json REQUIRED)

include(cmake/layers.cmake)
include(cmake/embed.cmake)
include(cmake/packages.cmake)
if(ROSETTA_SANITIZE)
  include(cmake/sanitizers.cmake)
endif()

add_subdirectory(base)
add_subdirectory(lexer)
add_subdirectory(parser)
add_subdirectory(runtime)
add_subdirectory(ir)
add_subdirectory(support)
add_subdirectory(codegen)
add_subdirectory(xla)
add_subdirectory(faces)
add_subdirectory(tools)
add_subdirectory(editors)

if(ROSETTA_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
