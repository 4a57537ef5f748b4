find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
llvm_map_components_to_libnames(llvm_libraries native orcjit scalaropts)
add_library(rosetta_llvm INTERFACE)
target_include_directories(rosetta_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rosetta_llvm INTERFACE ${llvm_libraries})
# Debian's LLVM names Z3, which nothing here calls and which is slow to load.
target_link_options(rosetta_llvm INTERFACE LINKER:--as-needed)
# Much of LLVM is never called either, and the loader would relocate it at every start.
target_link_options(rosetta_llvm INTERFACE LINKER:--gc-sections)

rosetta_layer(codegen USES rosetta_ir rosetta_support PRIVATE rosetta_llvm nlohmann_json::nlohmann_json ICU::uc)
rosetta_embed(rosetta_codegen library_header library/header.h.in)
rosetta_embed(rosetta_codegen support_archive $<TARGET_FILE:rosetta_support>)

# It has no name of its own, so it can stand in for any library.
set(empty_library ${CMAKE_CURRENT_BINARY_DIR}/empty.so)
add_custom_command(OUTPUT ${empty_library} COMMAND ${CMAKE_CXX_COMPILER} -shared -nostdlib -x c++ /dev/null -o ${empty_library} VERBATIM)
rosetta_embed(rosetta_codegen empty_library ${empty_library})
