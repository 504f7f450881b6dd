add_library(hitd_simulation STATIC
  clients.cc
  disk/disk_image.cc
  disk/fake_disk.cc
  disk/fake_file_system.cc
  disk/rocksdb_env.cc
  disk/rocksdb_file_system.cc
  driver.cc
  expiry_witness.cc
  history_check.cc
  journal.cc
  mirror.cc
  model.cc
  scan_check.cc
  seeded_executor.cc
  simulation.cc
  workload.cc
  workload_counters.cc
  workload_limits.cc
  workload_values.cc)
hitd_expose_folder(hitd_simulation PUBLIC tests/simulation)
target_link_libraries(hitd_simulation
  PUBLIC hitd_storage fmt::fmt
  PRIVATE hitd_rocksdb PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS})

find_package(spdlog REQUIRED)
add_executable(hitd-simulation main.cc)
target_link_libraries(hitd-simulation PRIVATE hitd_simulation CLI11::CLI11 spdlog::spdlog)
set_target_properties(hitd-simulation PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

hitd_add_unit_tests(simulation_tests
  SOURCES simulation_test.cc
  LIBRARIES hitd_simulation spdlog::spdlog)

add_test(NAME simulation.many_cuts COMMAND hitd-simulation --seed 1000 --cuts 10000)
set_tests_properties(simulation.many_cuts PROPERTIES LABELS slow TIMEOUT 900)
