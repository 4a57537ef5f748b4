find_package(CLI11 REQUIRED)
pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(rosetta_repl STATIC ${sources})
target_link_libraries(rosetta_repl PUBLIC rosetta_driver rosetta_assist PRIVATE rosetta_faces PkgConfig::LIBEDIT)
target_include_directories(rosetta_repl PUBLIC ${PROJECT_SOURCE_DIR})

add_executable(mrepl main.cpp)
target_link_libraries(mrepl PRIVATE rosetta_repl CLI11::CLI11)
target_compile_definitions(mrepl PRIVATE ROSETTA_VERSION="${PROJECT_VERSION}")
install(TARGETS mrepl)
