find_package(nlohmann_json REQUIRED)

# Everything but main, so that the tests can link it.
add_library(hitd_cli STATIC
  add_command.cc
  add_lines_command.cc
  arguments.cc
  contents.cc
  delete_command.cc
  get_command.cc
  invocation.cc
  json.cc
  key_subcommands.cc
  limit_command.cc
  line_counter.cc
  list_command.cc
  operands.cc
  set_command.cc
  status_command.cc
  stoppable_input.cc
  subcommand.cc
  tally.cc)
hitd_expose_folder(hitd_cli PUBLIC client/cli)
target_link_libraries(hitd_cli
  PUBLIC hitd::client absl::flat_hash_map
  PRIVATE hitd_terminal absl::strings fmt::fmt nlohmann_json::nlohmann_json)

add_subdirectory(transfer)

add_executable(hit command_line.cc main.cc)
target_link_libraries(hit PRIVATE hitd_cli hitd_transfer CLI11::CLI11)
