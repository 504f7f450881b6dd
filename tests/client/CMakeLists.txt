hitd_add_unit_tests(client_tests
  SOURCES
    csv_test.cc
    line_counter_test.cc
    rate_tracker_test.cc
    socket_location_test.cc
    terminal_test.cc
    times_test.cc
    views_test.cc
  LIBRARIES hitd_cli hitd_client hitd_location hitd_terminal absl::strings Threads::Threads)

add_subdirectory(library)
add_subdirectory(transfer)
