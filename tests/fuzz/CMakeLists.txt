if(NOT ROSETTA_SANITIZE)
  # They cannot be linked here, but are still compiled and linted.
  add_library(fuzzer_sources OBJECT parser.cpp checker.cpp reader.cpp)
  target_link_libraries(fuzzer_sources PRIVATE rosetta_ir)
  target_compile_definitions(fuzzer_sources PRIVATE EXTENSION="npy")
  return()
endif()

add_custom_target(fuzzers)

# Makes build/fuzz/<name>, and a test that replays its seeds.
function(rosetta_fuzzer name source library seeds)
  add_executable(fuzz_${name} ${source})
  set_target_properties(fuzz_${name} PROPERTIES
                        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  target_link_libraries(fuzz_${name} PRIVATE ${library})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${seeds} ${PROJECT_BINARY_DIR}/fuzz/${name}.seeds SYMBOLIC)
  add_test(NAME fuzz.${name} COMMAND fuzz_${name} -runs=0 ${PROJECT_SOURCE_DIR}/${seeds})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
rosetta_fuzzer(parser parser.cpp rosetta_parser tests/language)
rosetta_fuzzer(checker checker.cpp rosetta_ir tests/language)
foreach(format npy npz safetensors json idx csv)
  rosetta_fuzzer(${format} reader.cpp rosetta_runtime tests/language/files/data)
  target_compile_definitions(fuzz_${format} PRIVATE EXTENSION="${format}")
endforeach()
rosetta_fuzzer(gguf reader.cpp rosetta_runtime tests/fuzz/gguf)
target_compile_definitions(fuzz_gguf PRIVATE EXTENSION="gguf")
