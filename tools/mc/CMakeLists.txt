find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(mc ${sources})
target_link_libraries(mc PRIVATE rosetta_driver rosetta_faces CLI11::CLI11)
target_include_directories(mc PRIVATE ${PROJECT_SOURCE_DIR})
get_directory_property(llvm_version DIRECTORY ${PROJECT_SOURCE_DIR}/codegen DEFINITION LLVM_PACKAGE_VERSION)
target_compile_definitions(mc PRIVATE ROSETTA_VERSION="${PROJECT_VERSION}" ROSETTA_LLVM_VERSION="${llvm_version}")
install(TARGETS mc)
