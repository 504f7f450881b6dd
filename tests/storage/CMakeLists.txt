hitd_add_unit_tests(storage_tests
  SOURCES calendar_test.cc history_test.cc log_test.cc store_test.cc table_test.cc
  LIBRARIES hitd_storage fmt::fmt absl::strings)
