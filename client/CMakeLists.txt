add_subdirectory(location)
