# Every library that mc writes carries this code, and may run on an older processor, without libstdc++, libgcc or
# a sanitizer. So it takes none of the flags of the rest of the build.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(CMAKE_CXX_FLAGS "")
set(CMAKE_CXX_FLAGS_${build_type} "")
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Past -O1, GCC would trust own_message() in library/exports.cpp to keep the vector registers.
set_property(DIRECTORY PROPERTY COMPILE_OPTIONS ${warnings} -O1 -fno-exceptions -fno-stack-protector)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  # The older dialect would make a library need the dynamic loader by name.
  add_compile_options(-march=x86-64 -mtls-dialect=gnu2)
else()
  add_compile_options(-mno-outline-atomics)
endif()

rosetta_layer(support USES gomp)

# The routines are compiled once more for each newer level of x86-64.
set(routine_options -O2 -ffp-contract=fast -fno-math-errno)
set_source_files_properties(routines/routine.cpp PROPERTIES COMPILE_OPTIONS "${routine_options}")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  foreach(level v3 v4)
    add_library(rosetta_routines_${level} OBJECT routines/routine.cpp)
    target_compile_options(rosetta_routines_${level} PRIVATE -march=x86-64-${level})
    target_include_directories(rosetta_routines_${level} PRIVATE ${PROJECT_BINARY_DIR}/include/rosetta_support)
    target_sources(rosetta_support PRIVATE $<TARGET_OBJECTS:rosetta_routines_${level}>)
  endforeach()
  target_compile_options(rosetta_routines_v4 PRIVATE -mprefer-vector-width=512)
endif()
