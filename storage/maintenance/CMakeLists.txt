add_library(hitd_maintenance STATIC
  backup.cc
  log_walk.cc
  repair_draft.cc
  row_scan.cc
  salvage.cc
  store_builder.cc
  table_files.cc
  table_merge.cc
  table_reader.cc
  verifier.cc)
target_link_libraries(hitd_maintenance
  PUBLIC hitd_storage
  PRIVATE hitd_rocksdb PkgConfig::xxhash absl::time fmt::fmt)
