pkg_check_modules(hitd_hiredis REQUIRED IMPORTED_TARGET hiredis)

add_library(hitd_client STATIC
  buffered/batch_sender.cc
  buffered/buffered_counter.cc
  buffered/loss_ledger.cc
  buffered/shards.cc
  buffered/shipper.cc
  buffered/sum_table.cc
  calls/counters.cc
  calls/expiry.cc
  calls/export.cc
  calls/history.cc
  calls/import.cc
  calls/keys.cc
  calls/server.cc
  calls/transaction.cc
  calls/values.cc
  channel.cc
  connection.cc
  history.cc
  import_batch.cc
  numbers.cc
  once.cc
  page_stream.cc
  reply.cc
  reply_tree.cc
  request.cc
  server_info.cc
  $<TARGET_OBJECTS:hitd_location>)
add_library(hitd::client ALIAS hitd_client)
set_target_properties(hitd_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
hitd_expose_folder(hitd_client PRIVATE client/library)
hitd_expose_folder(hitd_client PRIVATE client/location)
target_include_directories(hitd_client
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(hitd_client PUBLIC cxx_std_20)

set(public_absl int128 status statusor)
set(private_absl cleanup hash str_format strings time)
list(TRANSFORM public_absl PREPEND absl::)
list(TRANSFORM private_absl PREPEND absl::)
target_link_libraries(hitd_client
  PUBLIC ${public_absl}
  PRIVATE ${private_absl} PkgConfig::hitd_hiredis Threads::Threads)

if(HITD_INSTALL)
  include(package/install.cmake)
endif()
