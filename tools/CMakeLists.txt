add_subdirectory(bench)
add_subdirectory(access)
add_subdirectory(compact)
add_subdirectory(admin)
