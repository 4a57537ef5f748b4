# The emulator cannot run a sanitizer's runtime, and an AArch64 machine tests its libraries natively.
if(ROSETTA_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  return()
endif()

find_package(LLVM 19.1 REQUIRED CONFIG)
add_executable(aarch64_library aarch64_library.cpp)
set_target_properties(aarch64_library PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(aarch64_library PRIVATE rosetta_codegen rosetta_llvm LLVMAArch64CodeGen LLVMAArch64AsmParser)

rosetta_python_test(aarch64 test_aarch64.py AARCH64_LIBRARY=$<TARGET_FILE:aarch64_library>
                    CROSS_BUILD=${CMAKE_CURRENT_BINARY_DIR}/support)
