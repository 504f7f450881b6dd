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
  fold/commit.cc
  fold/fold.cc
  fold/offline_compaction.cc
  fold/recovery.cc
  fold/replay.cc
  fold/sorted_entries.cc
  history/adoption.cc
  history/bucket_calendar.cc
  history/catalog.cc
  history/cuts.cc
  history/deltas.cc
  history/period.cc
  history/run_merge.cc
  history/run_writer.cc
  history/series.cc
  history/settings.cc
  history/upkeep.cc
  key.cc
  live/compactor.cc
  live/evictor.cc
  live/exporter.cc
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
  query/activity.cc
  query/counts.cc
  query/export.cc
  query/glob.cc
  query/history_cursor.cc
  query/key_cursor.cc
  query/key_reader.cc
  query/view.cc
  rules/bounded.cc
  rules/calendar.cc
  rules/counter.cc
  rules/duration.cc
  rules/import.cc
  rules/limit.cc
  rules/text.cc
  rules/unsigned_counter.cc
  rules/values.cc
  store.cc
  table/arena.cc
  table/index.cc
  table/memory_table.cc
  table/pages.cc
  totals/ordered_env.cc
  totals/rocksdb_calls.cc
  totals/rocksdb_options.cc
  totals/rows.cc
  totals/totals.cc
  totals/totals_batch.cc
  totals/totals_reader.cc)
hitd_expose_folder(hitd_storage PUBLIC storage)
target_link_libraries(hitd_storage
  PUBLIC absl::status absl::statusor absl::function_ref absl::btree absl::node_hash_map absl::flat_hash_map absl::time
  PRIVATE hitd_rocksdb PkgConfig::xxhash fmt::fmt spdlog::spdlog Threads::Threads)

add_subdirectory(maintenance)
