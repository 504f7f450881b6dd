add_library(hitd_terminal STATIC progress_bar.cc quantities.cc table.cc text.cc)
hitd_expose_folder(hitd_terminal PUBLIC client/terminal)
target_link_libraries(hitd_terminal PRIVATE fmt::fmt)
