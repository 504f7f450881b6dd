hitd_add_unit_tests(daemon_tests SOURCES monitoring_test.cc net_test.cc resp_test.cc LIBRARIES hitd_daemon)
