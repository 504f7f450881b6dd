find_package(nlohmann_json REQUIRED)

# Plain data in, text out. It talks to no daemon, so that hit-fleet can print through it too.
add_library(hitd_views STATIC
  json.cc
  views/contents_view.cc
  views/history_chart.cc
  views/history_view.cc
  views/output.cc
  views/page.cc
  views/period.cc
  views/range.cc
  views/rows.cc
  views/sum_view.cc
  views/times.cc
  views/top_view.cc
  views/watch_view.cc)
hitd_expose_folder(hitd_views PUBLIC client/cli)
target_link_libraries(hitd_views
  PUBLIC hitd_terminal hitd::client absl::statusor absl::time
  PRIVATE absl::strings fmt::fmt nlohmann_json::nlohmann_json)

# The subcommands, apart from main, so that the tests can link it.
add_library(hitd_cli STATIC
  add_command.cc
  add_lines_command.cc
  arguments.cc
  daemon_clock.cc
  delete_command.cc
  get_command.cc
  history_command.cc
  invocation.cc
  key_subcommands.cc
  limit_command.cc
  line_counter.cc
  list_command.cc
  operands.cc
  range_parameters.cc
  rate_tracker.cc
  set_command.cc
  status_command.cc
  stoppable_input.cc
  subcommand.cc
  sum_command.cc
  tally.cc
  top_command.cc
  view_subcommands.cc
  watch_command.cc)
target_link_libraries(hitd_cli
  PUBLIC hitd_views hitd::client absl::flat_hash_map
  PRIVATE absl::strings fmt::fmt)

add_subdirectory(transfer)

add_library(hitd_command_line STATIC command_line.cc)
target_link_libraries(hitd_command_line PUBLIC hitd_cli PRIVATE CLI11::CLI11)

add_executable(hit main.cc)
target_link_libraries(hit PRIVATE hitd_command_line hitd_transfer)
