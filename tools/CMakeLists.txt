add_subdirectory(driver)
add_subdirectory(mc)
add_subdirectory(mrepl)
