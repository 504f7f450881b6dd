add_library(library_test_servers STATIC fake_server.cc real_daemon.cc)
target_include_directories(library_test_servers PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(library_test_servers PRIVATE HITD_PROGRAM="$<TARGET_FILE:hitd>")
target_link_libraries(library_test_servers PUBLIC hitd::client GTest::gtest Threads::Threads)
add_dependencies(library_test_servers hitd)

hitd_add_unit_tests(library_tests
  SOURCES bulk_test.cc calls_test.cc client_test.cc retry_test.cc
  LIBRARIES library_test_servers absl::strings)
hitd_add_unit_tests(buffered_counter_tests
  SOURCES buffered_counter_test.cc
  LIBRARIES library_test_servers)

if(HITD_SANITIZE MATCHES thread)
  # ThreadSanitizer cannot follow a child that starts threads after a fork.
  add_test(NAME buffered_counter_threads COMMAND buffered_counter_tests --gtest_filter=-*Fork*)
  set_tests_properties(buffered_counter_threads PROPERTIES LABELS threads TIMEOUT 300)
endif()
