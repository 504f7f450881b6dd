add_subdirectory(location)
add_subdirectory(library)
add_subdirectory(terminal)
add_subdirectory(cli)
