add_library(hitd_terminal STATIC
  chart.cc csv.cc full_screen.cc progress_bar.cc quantities.cc screen.cc table.cc text.cc)
hitd_expose_folder(hitd_terminal PUBLIC client/terminal)
target_link_libraries(hitd_terminal PUBLIC absl::int128 PRIVATE absl::strings fmt::fmt)
