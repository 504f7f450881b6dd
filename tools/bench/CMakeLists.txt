find_package(nlohmann_json REQUIRED)

add_library(hitd_bench STATIC
  arrivals.cc cli_run.cc day_of_hits.cc query_check.cc
  compare.cc comparison.cc contender.cc dialogue.cc figures.cc histogram.cc key_picker.cc ledger.cc
  load.cc process.cc reply_counter.cc reply_matcher.cc report.cc requests.cc run.cc scratch.cc
  server.cc trial.cc workload.cc zipf.cc
  scenarios/cold.cc scenarios/commands.cc scenarios/isolation.cc scenarios/limit_size.cc
  scenarios/memory.cc scenarios/restart.cc scenarios/speed.cc scenarios/steps.cc
  scenarios/history_cost.cc scenarios/queries.cc scenarios/transfer.cc scenarios/watch.cc)
hitd_expose_folder(hitd_bench PUBLIC tools/bench)
# For two headers, status_macros.h and descriptor.h. Linking the library would bring in RocksDB.
hitd_expose_folder(hitd_bench PRIVATE storage)
target_link_libraries(hitd_bench
  PUBLIC hitd_client absl::random_distributions absl::statusor absl::strings fmt::fmt
  PRIVATE hitd_terminal hitd_transfer nlohmann_json::nlohmann_json Threads::Threads)

add_executable(hit-bench main.cc)
target_link_libraries(hit-bench PRIVATE hitd_bench)
add_dependencies(hit-bench hit)
