add_library(hitd_transfer STATIC subcommands.cc)
target_link_libraries(hitd_transfer PUBLIC hitd_cli PRIVATE hitd_terminal)
