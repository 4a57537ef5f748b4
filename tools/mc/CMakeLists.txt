find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(mc ${sources})
target_link_libraries(mc PRIVATE rosetta_driver rosetta_faces rosetta_lsp CLI11::CLI11)
target_include_directories(mc PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(mc PRIVATE ROSETTA_VERSION="${PROJECT_VERSION}")
# At a fixed address, the loader need not rewrite LLVM's tables, which is a third of the time that mc takes to start.
target_link_options(mc PRIVATE -no-pie)
install(TARGETS mc)
