find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)
llvm_map_components_to_libnames(llvm_libraries orcjit native passes)
add_library(rosetta_llvm INTERFACE)
target_include_directories(rosetta_llvm SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_link_libraries(rosetta_llvm INTERFACE ${llvm_libraries})

rosetta_layer(codegen USES rosetta_ir PRIVATE rosetta_llvm nlohmann_json::nlohmann_json gomp)
