add_executable(hit-admin
  backup_command.cc
  checkpoint_request.cc
  console.cc
  dump_log_command.cc
  log_as_json.cc
  log_as_text.cc
  main.cc
  repair_command.cc
  verify_command.cc
  wording.cc)
hitd_expose_folder(hit-admin PRIVATE tools/admin)
target_link_libraries(hit-admin PRIVATE
  hitd_maintenance hitd_data_access hitd_cli hitd_location hitd_terminal
  absl::strings absl::time CLI11::CLI11 fmt::fmt)
