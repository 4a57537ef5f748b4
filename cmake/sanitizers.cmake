# AddressSanitizer and UBSan, where any finding ends the process, and the coverage that libFuzzer steers by.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "ROSETTA_SANITIZE needs clang, for libFuzzer; try ./run sanitize")
endif()

# The check of function types reads the bytes before each callee, and generated code has none there.
set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=function -fno-sanitize-recover=all)
add_compile_options(${sanitizers} -D_GLIBCXX_ASSERTIONS)
add_link_options(${sanitizers})
add_compile_options(-fsanitize=fuzzer-no-link
                    -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/tests/fuzz/coverage.txt)
