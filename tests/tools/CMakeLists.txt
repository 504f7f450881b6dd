hitd_add_unit_tests(bench_tests
  SOURCES
    bench/comparison_test.cc bench/histogram_test.cc bench/key_picker_test.cc
    bench/reply_counter_test.cc bench/reply_matcher_test.cc bench/requests_test.cc
    bench/query_check_test.cc bench/workload_test.cc bench/zipf_test.cc
  LIBRARIES hitd_bench)

hitd_add_unit_tests(fleet_tests
  SOURCES fleet/endpoint_test.cc fleet/shipping_test.cc fleet/timeline_test.cc
  LIBRARIES hitd_fleet)
