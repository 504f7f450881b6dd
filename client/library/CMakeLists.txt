pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(hitd_client STATIC
  client.cc client_reads.cc connection.cc exchanges.cc request.cc server_info.cc)
add_library(hitd::client ALIAS hitd_client)
hitd_expose_folder(hitd_client PUBLIC client/library)
target_link_libraries(hitd_client
  PUBLIC absl::status absl::statusor
  PRIVATE hitd_location absl::strings PkgConfig::hiredis)
