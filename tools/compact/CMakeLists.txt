add_executable(hit-compact main.cc)
target_link_libraries(hit-compact PRIVATE hitd_data_access hitd_location CLI11::CLI11 fmt::fmt)
