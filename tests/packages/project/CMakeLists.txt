cmake_minimum_required(VERSION 3.21)
project(App LANGUAGES C)

find_package(RosettaM REQUIRED)
rosetta_m_add_library(model model.m -Dbatch=3)

add_executable(app main.c)
target_link_libraries(app PRIVATE model)
