find_package(CURL REQUIRED)
find_package(nlohmann_json REQUIRED)

# Everything but the subcommands, so that the tests can link it.
add_library(hitd_fleet STATIC
  clickhouse/clickhouse.cc
  clickhouse/endpoint.cc
  clickhouse/result.cc
  clickhouse/sql.cc
  query/counts.cc
  query/hosts.cc
  query/reader.cc
  query/timeline.cc
  ship/history_survey.cc
  ship/host_note.cc
  ship/identity.cc
  ship/inheritance.cc
  ship/lineage.cc
  ship/row_sender.cc
  ship/shipper.cc
  tables/schema.cc
  tables/settings.cc
  tables/shipments.cc)
hitd_expose_folder(hitd_fleet PUBLIC tools/fleet)
target_link_libraries(hitd_fleet
  PUBLIC hitd_cli hitd_storage absl::strings fmt::fmt
  PRIVATE CURL::libcurl nlohmann_json::nlohmann_json PkgConfig::xxhash Threads::Threads)

add_executable(hit-fleet
  history_command.cc
  init_command.cc
  main.cc
  prune_command.cc
  ship_command.cc
  status_command.cc
  total_commands.cc)
target_link_libraries(hit-fleet PRIVATE hitd_fleet hitd_command_line)
