find_package(ZLIB REQUIRED)
rosetta_unit_tests(runtime rosetta_runtime ZLIB::ZLIB)
