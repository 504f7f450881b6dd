hitd_add_unit_tests(transfer_tests
  SOURCES redis_address_test.cc row_spool_test.cc table_reader_test.cc zone_match_test.cc
  LIBRARIES hitd_transfer)
