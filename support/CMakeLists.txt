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
