find_package(spdlog REQUIRED)
find_path(ROCKSDB_INCLUDE_DIR rocksdb/db.h REQUIRED)
find_library(ROCKSDB_LIBRARY rocksdb REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

add_library(hitd_rocksdb INTERFACE)
target_include_directories(hitd_rocksdb SYSTEM INTERFACE ${ROCKSDB_INCLUDE_DIR})
target_link_libraries(hitd_rocksdb INTERFACE ${ROCKSDB_LIBRARY})

add_library(hitd_storage STATIC
  files/checkpoint.cc
  files/data_folder.cc
  files/data_lock.cc
  files/read_window.cc
  files/real_file_system.cc
  fold/fold.cc
  fold/offline_compaction.cc
  fold/recovery.cc
  fold/replay.cc
  fold/sorted_entries.cc
  history/settings.cc
  key.cc
  live/compactor.cc
  live/evictor.cc
  live/keyspace.cc
  live/loader.cc
  live/reaper.cc
  live/scanner.cc
  log/format.cc
  log/frame_walk.cc
  log/group_commit.cc
  log/log_check.cc
  log/record.cc
  log/segment_reader.cc
  log/segment_writer.cc
  query/glob.cc
  query/key_reader.cc
  rules/bounded.cc
  rules/calendar.cc
  rules/counter.cc
  rules/duration.cc
  rules/limit.cc
  rules/text.cc
  rules/unsigned_counter.cc
  rules/values.cc
  store.cc
  table/arena.cc
  table/index.cc
  table/pages.cc
  table/memory_table.cc
  totals/ordered_env.cc
  totals/rocksdb_calls.cc
  totals/rocksdb_options.cc
  totals/rows.cc
  totals/totals.cc)
hitd_expose_folder(hitd_storage PUBLIC storage)
target_link_libraries(hitd_storage
  PUBLIC absl::status absl::statusor absl::function_ref absl::btree absl::node_hash_map absl::flat_hash_map absl::time
  PRIVATE hitd_rocksdb PkgConfig::xxhash fmt::fmt spdlog::spdlog)

add_subdirectory(maintenance)
