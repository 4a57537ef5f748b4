add_subdirectory(driver)
add_subdirectory(assist)
add_subdirectory(mc)
add_subdirectory(mrepl)
