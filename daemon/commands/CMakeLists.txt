target_sources(hitd_daemon PRIVATE
  arguments.cc
  bounded_commands.cc
  command_table.cc
  connection_commands.cc
  counter_commands.cc
  database_commands.cc
  discovery_commands.cc
  expiry_commands.cc
  expiry_options.cc
  info_commands.cc
  key_commands.cc
  limit_commands.cc
  once_commands.cc
  scan_cursors.cc
  storage_commands.cc
  transaction_commands.cc
  value_commands.cc)
