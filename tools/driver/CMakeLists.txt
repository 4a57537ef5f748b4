find_package(Threads REQUIRED)
rosetta_layer(driver USES rosetta_codegen PRIVATE Threads::Threads)
