find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
llvm_map_components_to_libnames(llvm_libraries asmparser native orcjit scalaropts)
add_library(rosetta_llvm INTERFACE)
target_include_directories(rosetta_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rosetta_llvm INTERFACE ${llvm_libraries})
# Debian's LLVM names Z3, which nothing here calls and which is slow to load.
target_link_options(rosetta_llvm INTERFACE LINKER:--as-needed)

rosetta_layer(codegen USES rosetta_ir PRIVATE rosetta_llvm nlohmann_json::nlohmann_json ICU::uc gomp ${CMAKE_DL_LIBS})
rosetta_embed(rosetta_codegen library_header library/header.h.in)
rosetta_embed(rosetta_codegen library_processor_x86 library/processor_x86.ll)
rosetta_embed(rosetta_codegen library_runtime library/runtime.ll)
