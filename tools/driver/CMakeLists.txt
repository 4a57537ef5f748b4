find_package(Threads REQUIRED)
rosetta_layer(driver USES rosetta_codegen PRIVATE Threads::Threads)

# Until every layer is written, a missing definition fails when it is called.
target_link_options(rosetta_driver INTERFACE LINKER:--unresolved-symbols=ignore-all LINKER:-z,lazy)
