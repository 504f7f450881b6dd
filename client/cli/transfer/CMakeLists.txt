pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
pkg_check_modules(xxhash_header REQUIRED libxxhash)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(hitd_transfer STATIC
  add_job.cc
  batch_sender.cc
  conflicts.cc
  csv_format.cc
  encoding.cc
  export_command.cc
  export_output.cc
  file.cc
  import_command.cc
  intake.cc
  json_lines_reader.cc
  json_lines_writer.cc
  line_reader.cc
  redis/redis_address.cc
  redis/redis_connection.cc
  redis/redis_reader.cc
  row.cc
  row_spool.cc
  subcommands.cc
  tables/cell_text.cc
  tables/columns.cc
  tables/count_parser.cc
  tables/header_signs.cc
  tables/layout.cc
  tables/record_reader.cc
  tables/sample.cc
  tables/tab_dialect.cc
  tables/table_reader.cc
  zone_match.cc)
# Inlined, since each shared library slows the start of every `hit get`.
target_compile_definitions(hitd_transfer PRIVATE XXH_INLINE_ALL)
target_include_directories(hitd_transfer SYSTEM PRIVATE ${xxhash_header_INCLUDE_DIRS})
target_link_libraries(hitd_transfer
  PUBLIC hitd_cli absl::flat_hash_set PkgConfig::hiredis
  PRIVATE absl::strings fmt::fmt nlohmann_json::nlohmann_json ${CSV_LIBRARY})
