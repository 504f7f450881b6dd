hitd_add_unit_tests(daemon_tests SOURCES net_test.cc resp_test.cc LIBRARIES hitd_daemon)
