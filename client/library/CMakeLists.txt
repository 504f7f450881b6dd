pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(hitd_client STATIC
  calls/counters.cc
  calls/export.cc
  calls/history.cc
  calls/import.cc
  calls/keys.cc
  calls/server.cc
  calls/values.cc
  channel.cc
  connection.cc
  history.cc
  import_batch.cc
  numbers.cc
  page_stream.cc
  reply.cc
  request.cc
  server_info.cc)
add_library(hitd::client ALIAS hitd_client)
hitd_expose_folder(hitd_client PUBLIC client/library)
target_include_directories(hitd_client PUBLIC include)
target_link_libraries(hitd_client
  PUBLIC absl::int128 absl::status absl::statusor
  PRIVATE hitd_location absl::str_format absl::strings PkgConfig::hiredis)
