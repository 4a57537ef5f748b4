find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_executable(mc ${sources})
target_link_libraries(mc PRIVATE rosetta_driver rosetta_faces CLI11::CLI11)
target_include_directories(mc PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(mc PRIVATE ROSETTA_VERSION="${PROJECT_VERSION}")
install(TARGETS mc)
